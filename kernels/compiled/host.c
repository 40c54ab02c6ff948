// This defines what host.h declares. Every definition is weak, so that a user's own takes its place.
#include "kernels/compiled/host.h"

#define WEAK __attribute__((weak))

static const double kTurn = 6.283185307179586;

psim_host* psim;
WEAK char instrument_name[256], instrument_source[CHAR_BUF_LENGTH];
WEAK char *instrument_exe = "psim", *dirname = ".", *mcformat = "McCode";
WEAK int mcgravitation, mcNUMCOMP, mcdotrace, mcdisable_output_files;
WEAK int mpi_node_count = 1, mpi_node_rank, mpi_node_root;
WEAK long mcseed, MONND_BUFSIZ = 10000000;

void psim_start_host(psim_host* host, size_t instrument_bytes) {
  psim = host;
  stdout = stderr = host->printed;
  stracpy(instrument_name, host->instrument_name, sizeof instrument_name);
  stracpy(instrument_source, host->instrument_path, sizeof instrument_source);
  mcgravitation = host->gravity;
  mcseed = host->seed;
  while (host->components[mcNUMCOMP]) ++mcNUMCOMP;
  psim_instrument* instrument = host->instrument = calloc(1, instrument_bytes);
  stracpy(instrument->_name, instrument_name, sizeof instrument->_name);
  instrument->_position_absolute = calloc(mcNUMCOMP + 2, sizeof(Coords));
  instrument->_position_relative = calloc(mcNUMCOMP + 2, sizeof(Coords));
  instrument->counter_N = instrument->counter_P = instrument->counter_P2 =
      calloc(mcNUMCOMP + 2, sizeof(double));
}

void* psim_copy(const void* value, size_t bytes) {
  if (!value) return NULL;
  if (bytes == 0) bytes = strlen(value);
  return memcpy(calloc(bytes + CHAR_BUF_LENGTH, 1), value, bytes);
}

WEAK void mcset_ncount(unsigned long long count) {
  if (psim->fixed_time != 0 && count > 0) psim->ncount = count;
}

WEAK int _getcomp_index(const char* name) {
  for (int i = 0; i < mcNUMCOMP; ++i) {
    if (strcmp(psim->components[i]->_name, name) == 0) return i + 1;
  }
  return -1;
}

void* psim_parameters_of(const char* name, const char* type) {
  const int index = _getcomp_index(name);
  if (index < 0) return NULL;
  psim_component* component = psim->components[index - 1];
  if (type && strcmp(component->_type, type) != 0)
    exit(printf("'%s' is a %s, but is used as a %s.\n", name, component->_type, type));
  return component + 1;
}

WEAK double index_getdistance(int first, int second) {
  const Coords a = psim->components[first - 1]->_position_absolute;
  const Coords b = psim->components[second - 1]->_position_absolute;
  return sqrt(SQR(a.x - b.x) + SQR(a.y - b.y) + SQR(a.z - b.z));
}

WEAK char* stracpy(char* to, const char* from, size_t room) {
  snprintf(to, room, "%s", from ? from : "");
  return to;
}

WEAK char* mcfull_file(const char* name, const char* ending) {
  char* path = malloc(strlen(name) + CHAR_BUF_LENGTH);
  sprintf(path, ending && *ending && !strchr(name, '.') ? "%s.%s" : "%s", name, ending);
  return path;
}

WEAK FILE* mcnew_file(const char* name, const char* ending, int* exists) {
  FILE* file = fopen(mcfull_file(name, ending), "a+");
  if (exists) *exists = file && ftell(file) > 0;
  return file;
}

int psim_count_set(int count, ...) {
  va_list values;
  va_start(values, count);
  int set = 0;
  while (count-- > 0) set += is_set(va_arg(values, double));
  va_end(values);
  return set;
}

void* psim_create_array(size_t element_bytes, int rank, long rows, long columns, long layers) {
  char** array = calloc(MAX(rows, 1), sizeof(char*));
  char* first = rank == 2 ? calloc(rows * columns + 1, element_bytes)
                          : psim_create_array(element_bytes, 2, rows * columns, layers, 1);
  for (long i = 0; i < MAX(rows, 1); ++i)
    array[i] = first + i * columns * (rank == 2 ? element_bytes : sizeof(char*));
  return array;
}

void psim_destroy_array(void* array, int rank) {
  if (array && rank > 1) psim_destroy_array(*(void**)array, rank - 1);
  free(array);
}

// Finds the centre and the standard deviation of the intensity along one axis.
static void find_moments(const psim_output* output, int axis, double* centre, double* width) {
  const long bins = axis == 0 ? output->rows : output->columns;
  const double low = output->limits[axis][0], step = (output->limits[axis][1] - low) / bins;
  double sums[3] = {0};
  for (long i = 0; i < output->rows; ++i) {
    for (long j = 0; j < output->columns; ++j) {
      const double place = low + step * ((axis == 0 ? i : j) + 0.5);
      const double weight = output->weights[i * output->columns + j];
      sums[0] += weight, sums[1] += weight * place, sums[2] += weight * place * place;
    }
  }
  *centre = sums[0] != 0 ? sums[1] / sums[0] : 0;
  *width = sums[0] != 0 ? sqrt(fabs(sums[2] / sums[0] - SQR(*centre))) : 0;
}

MCDETECTOR psim_detector_out(psim_output output) {
  // A negative size only turns McStas's text file on its side.
  output.rows = output.weights ? labs(output.rows) : 0;
  output.columns = labs(output.columns);
  psim->output(psim, &output);
  MCDETECTOR summary = {.xmin = output.limits[0][0],
                        .xmax = output.limits[0][1],
                        .ymin = output.limits[1][0],
                        .ymax = output.limits[1][1],
                        .p0 = (double*)output.rays,
                        .p1 = (double*)output.weights,
                        .p2 = (double*)output.squares,
                        .m = output.rows,
                        .n = output.columns,
                        .p = 1};
  stracpy(summary.filename, output.file, sizeof summary.filename);
  stracpy(summary.title, output.title, sizeof summary.title);
  stracpy(summary.xlabel, output.labels[0], sizeof summary.xlabel);
  stracpy(summary.ylabel, output.labels[1], sizeof summary.ylabel);
  stracpy(summary.xvar, output.variable, sizeof summary.xvar);
  summary.rank = output.rank;
  const long bins = output.rank < 0 || !psim_reads_summaries ? 0 : output.rows * output.columns;
  if (bins == 0) return summary;
  summary.min = summary.max = output.weights[0];
  for (long i = 0; i < bins; ++i) {
    summary.intensity += output.weights[i];
    summary.error += output.squares ? output.squares[i] : 0;
    summary.events += output.rays ? output.rays[i] : output.weights[i] != 0;
    summary.min = MIN(summary.min, output.weights[i]);
    summary.max = MAX(summary.max, output.weights[i]);
  }
  summary.error = sqrt(summary.error);
  summary.mean = summary.intensity / bins;
  find_moments(&output, 0, &summary.centerX, &summary.halfwidthX);
  find_moments(&output, 1, &summary.centerY, &summary.halfwidthY);
  return summary;
}

psim_value psim_number(double number, long bytes) { return (psim_value){1, number}; }
psim_value psim_text(const char* text, long bytes) { return (psim_value){1, .text = text ? text : ""}; }
psim_value psim_list(const void* list, long bytes) {
  return (psim_value){1, .list = list, .bytes = list ? bytes : 0};
}

void mcdis_multiline(int count, ...) {
  Coords* points = calloc(MAX(count, 1), sizeof(Coords));
  va_list numbers;
  va_start(numbers, count);
  for (int i = 0; i < count; ++i) {
    points[i].x = va_arg(numbers, double);
    points[i].y = va_arg(numbers, double);
    points[i].z = va_arg(numbers, double);
  }
  va_end(numbers);
  psim->line(psim, points, count);
  free(points);
}

static Coords moved(Coords from, Coords along, double length) {
  return (Coords){from.x + along.x * length, from.y + along.y * length, from.z + along.z * length};
}

static Coords unit_cross(Coords a, Coords b) {
  const Coords c = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  return moved((Coords){0}, c, 1 / sqrt(SQR(c.x) + SQR(c.y) + SQR(c.z)));
}

static Coords axis_named(char letter) { return (Coords){letter == 'x', letter == 'y', letter == 'z'}; }

// Draws a regular polygon, stretched to reach so far along two unit vectors. It starts at this share of a
// turn.
static void draw_ring(Coords centre, Coords u, double along_u, Coords v, double along_v, int sides,
                      double start) {
  Coords points[49];
  for (int i = 0; i <= sides; ++i) {
    const double angle = kTurn * (start + (double)i / sides);
    points[i] = moved(moved(centre, u, along_u * cos(angle)), v, along_v * sin(angle));
  }
  psim->line(psim, points, sides + 1);
}

void mcdis_rectangle(const char* plane, double x, double y, double z, double width, double height) {
  draw_ring((Coords){x, y, z}, axis_named(plane[0]), width / sqrt(2), axis_named(plane[1]), height / sqrt(2),
            4, 0.125);
}

void mcdis_circle(const char* plane, double x, double y, double z, double radius) {
  draw_ring((Coords){x, y, z}, axis_named(plane[0]), radius, axis_named(plane[1]), radius, 48, 0);
}

void psim_draw_box(double x, double y, double z, double width, double height, double depth, ...) {
  for (int side = -1; side <= 1; side += 2) {
    mcdis_rectangle("xy", x, y, z + side * depth / 2, width, height);
    mcdis_rectangle("xz", x, y + side * height / 2, z, width, depth);
  }
}

void psim_draw_round(Coords centre, double lower_radius, double upper_radius, double height, Coords axis) {
  if (axis.x == 0 && axis.y == 0 && axis.z == 0) axis.y = 1;
  const Coords u = unit_cross(axis, axis_named(fabs(axis.x) > fabs(axis.y) ? 'y' : 'x')),
               v = unit_cross(axis, u);
  const Coords lower = moved(centre, unit_cross(u, v), -height / 2),
               upper = moved(centre, unit_cross(u, v), height / 2);
  draw_ring(lower, u, lower_radius, v, lower_radius, 48, 0);
  draw_ring(upper, u, upper_radius, v, upper_radius, 48, 0);
  for (int i = 0; i < 4; ++i) {
    const Coords across = moved((Coords){0}, i < 2 ? u : v, i % 2 ? 1 : -1);
    psim->line(psim, (Coords[]){moved(lower, across, lower_radius), moved(upper, across, upper_radius)}, 2);
  }
}

void psim_draw_sphere(double x, double y, double z, double radius, ...) {
  mcdis_circle("xy", x, y, z, radius);
  mcdis_circle("xz", x, y, z, radius);
  mcdis_circle("yz", x, y, z, radius);
}

// The text is {"vertices": [[x, y, z], ...], "faces": [{"face": [0, 1, 2]}, ...]}.
void mcdis_polyhedron(const char* json) {
  const char *faces = strstr(json, "\"faces\""), *next = strchr(json, '[');
  if (!faces || !next) return;
  Coords *vertices = calloc(strlen(json), sizeof(Coords)), *end = vertices;
  while ((next = strchr(next + 1, '[')) && next < faces)
    end += sscanf(next, "[%lf ,%lf ,%lf", &end->x, &end->y, &end->z) == 3;
  for (next = faces; (next = strstr(next + 1, "\"face\"")) && (next = strchr(next, '['));) {
    int count = 0;
    for (int index, length; sscanf(next + 1, "%d %n", &index, &length) == 1; next += length + 1) {
      if (index >= 0 && index < end - vertices) end[count++] = vertices[index];
      if (next[length + 1] != ',') break;
    }
    end[count] = end[0];
    psim->line(psim, end, count + 1);
  }
  free(vertices);
}
