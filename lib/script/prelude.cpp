#include "lib/script/prelude.hpp"

namespace psim::script {

const std::string_view kPreludeTypes = R"(
typedef unsigned long size_t, uint64_t;
typedef long ssize_t, ptrdiff_t, int64_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef char int8_t;
typedef _Bool bool;
typedef struct FILE FILE;
typedef double MCNUM, *DArray1d, Rotation[3][3];
typedef struct Coords { double x, y, z; } Coords;
typedef struct { Rotation rows; } __Frame;
typedef long time_t, clock_t;
struct timeval { long tv_sec, tv_usec; };
typedef struct { double* data; long rows, columns; double min_x, max_x; char monotonic; } t_Table;
)";

const std::string_view kPreludeMacros = R"(
#define NULL ((void*)0)
#define true 1
#define false 0
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define __cells_in(pointer, bytes) ((long)(bytes) * __cells_of(*(pointer)) / (double)sizeof(*(pointer)))
#define calloc(count, size) malloc((count) * (size))
#define memcpy(to, from, bytes) __copy(to, from, __cells_in(to, bytes))
#define memmove(to, from, bytes) memcpy(to, from, bytes)
#define memset(to, byte, bytes) __fill(to, __memset_value(*(to), byte), __cells_in(to, bytes))
#define fputs(text, stream) fprintf(stream, "%s", text)
#define puts(text) printf("%s\n", text)
#define putchar(character) printf("%c", character)
#define fflush(stream) 0
#define abort() exit(1)
#define getpid() 0
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L

#define CHAR_BUF_LENGTH 1024
#define MC_PATHSEP_C '/'
#define MC_PATHSEP_S "/"
#define MPI_MASTER(...) { __VA_ARGS__; }
#define INSTRUMENT_GETPAR(name) (__shared name)
#define NAME_INSTRUMENT instrument_name
#define COMP_GETPAR(component, name) __component_value(component, name)
#define NAME_CURRENT_COMP COMP_GETPAR(myself, __name)
#define INDEX_CURRENT_COMP COMP_GETPAR(myself, __index)
#define __TRIPLE(c, v) coords_set(COMP_GETPAR(c, v##_x), COMP_GETPAR(c, v##_y), COMP_GETPAR(c, v##_z))
#define POS_A_COMP(c) __TRIPLE(c, __origin)
#define POS_A_CURRENT_COMP POS_A_COMP(myself)
#define ROT_A_COMP(c) __frame(__TRIPLE(c, __x), __TRIPLE(c, __y), __TRIPLE(c, __z)).rows
#define ROT_A_CURRENT_COMP ROT_A_COMP(myself)
#define mcdotrace 0
#define mcget_run_num() _uid
#define SCATTER do { ++SCATTERED; } while (0)
#define ABSORB do { __fate = 1; return; } while (0)
#define RESTORE_NEUTRON(...) do { __restoring = 1; } while (0)
#define ALLOW_BACKPROP do { __backprop = 1; } while (0)
#define DISALLOW_BACKPROP do { __backprop = 0; } while (0)
#define __PROP_TO_PLANE(axis) do { __fly_to_plane(axis); __backprop = 0; if (__fate) return; } while (0)
#define PROP_X0 __PROP_TO_PLANE(0)
#define PROP_Y0 __PROP_TO_PLANE(1)
#define PROP_Z0 __PROP_TO_PLANE(2)
#define PROP_DT(duration) do { \
    double __duration = (duration); \
    if (__duration < 0 && !__backprop) { RESTORE_NEUTRON(); ABSORB; } \
    __fly(__duration); \
    __backprop = 0; \
  } while (0)
#define NORM(a, b, c) do { \
    double __length = sqrt((a) * (a) + (b) * (b) + (c) * (c)); \
    if (__length != 0) { (a) /= __length; (b) /= __length; (c) /= __length; } \
  } while (0)
#define randvec_target_sphere randvec_target_circle
#define randvec_target_rect(...) randvec_target_rect_real(__VA_ARGS__, 0, 0, 0, 1)
#define __UNPACK(a, b, c, vector) do { Coords __v = vector; (a) = __v.x; (b) = __v.y; (c) = __v.z; } while (0)
#define vec_prod(a, b, c, x1, y1, z1, x2, y2, z2) \
  __UNPACK(a, b, c, coords_xp(coords_set(x1, y1, z1), coords_set(x2, y2, z2)))
#define rotate(a, b, c, x1, y1, z1, angle, x2, y2, z2) \
  __UNPACK(a, b, c, __turned(coords_set(x1, y1, z1), angle, coords_set(x2, y2, z2)))
)";

const std::string_view kCFunctions = R"(void* __copy(void* target, void* source, long cells) {
  long *to = target, *from = source;
  if (to < from) for (long i = 0; i < cells; ++i) to[i] = from[i];
  else while (cells-- > 0) to[cells] = from[cells];
  return target;
}

void* __fill(void* target, long value, long cells) {
  long* to = target;
  while (cells-- > 0) to[cells] = value;
  return target;
}

int abs(int n) { return n < 0 ? -n : n; }

long labs(long n) { return n < 0 ? -n : n; }

long llabs(long n) { return labs(n); }

long lround(double x) { return round(x); }

long lrint(double x) { return rint(x); }

int isnan(double x) { return x != x; }

int isinf(double x) { return fabs(x) == INFINITY; }

int isfinite(double x) { return fabs(x) < INFINITY; }

int signbit(double x) { return copysign(1, x) < 0; }

double ldexp(double x, int exponent) { return x * exp2(exponent); }

double modf(double x, double* whole) { *whole = trunc(x); return x - *whole; }

int isdigit(int c) { return c >= '0' && c <= '9'; }

int isupper(int c) { return c >= 'A' && c <= 'Z'; }

int islower(int c) { return c >= 'a' && c <= 'z'; }

int isalpha(int c) { return isupper(c) || islower(c); }

int isalnum(int c) { return isalpha(c) || isdigit(c); }

int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

int tolower(int c) { return isupper(c) ? c - 'A' + 'a' : c; }

int toupper(int c) { return islower(c) ? c - 'a' + 'A' : c; }

size_t strlen(char* text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

char* strcpy(char* to, char* from) {
  for (long i = 0; (to[i] = from[i]); ++i) {}
  return to;
}

char* strncpy(char* to, char* from, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = *from ? *from++ : 0;
  return to;
}

char* strcat(char* to, char* from) {
  strcpy(to + strlen(to), from);
  return to;
}

char* strncat(char* to, char* from, size_t count) {
  char* end = to + strlen(to);
  while (count-- > 0 && *from) *end++ = *from++;
  *end = 0;
  return to;
}

char* strdup(char* text) { return strcpy(malloc(strlen(text) + 1), text); }

int __compare(char* a, char* b, size_t count, int ignores_case) {
  for (size_t i = 0; i < count; ++i) {
    int left = (unsigned char)a[i], right = (unsigned char)b[i];
    if (ignores_case) left = tolower(left), right = tolower(right);
    if (left != right || left == 0) return left - right;
  }
  return 0;
}

int strcmp(char* a, char* b) { return __compare(a, b, -1, 0); }

int strncmp(char* a, char* b, size_t count) { return __compare(a, b, count, 0); }

int strcasecmp(char* a, char* b) { return __compare(a, b, -1, 1); }

int strncasecmp(char* a, char* b, size_t count) { return __compare(a, b, count, 1); }

char* __search(char* text, char* part, int ignores_case) {
  size_t length = strlen(part);
  do {
    if (__compare(text, part, length, ignores_case) == 0) return text;
  } while (*text++);
  return NULL;
}

char* strstr(char* text, char* part) { return __search(text, part, 0); }

char* strcasestr(char* text, char* part) { return __search(text, part, 1); }

char* strchr(char* text, char c) {
  do {
    if (*text == c) return text;
  } while (*text++);
  return NULL;
}

char* strrchr(char* text, char c) {
  char* last = NULL;
  do {
    if (*text == c) last = text;
  } while (*text++);
  return last;
}

size_t strspn(char* text, char* set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) ++length;
  return length;
}

size_t strcspn(char* text, char* set) {
  size_t length = 0;
  while (!strchr(set, text[length])) ++length;
  return length;
}

long atol(char* text) {
  while (isspace(*text)) ++text;
  long sign = *text == '-' ? -1 : 1, value = 0;
  if (*text == '-' || *text == '+') ++text;
  while (isdigit(*text)) value = 10 * value + (*text++ - '0');
  return sign * value;
}

int atoi(char* text) { return atol(text); }

// C's random numbers follow the run's seed here, like all others.
int rand(void) { return rand01() * (RAND_MAX + 1.0); }

double drand48(void) { return rand01(); }

void srand(unsigned seed) {}

void srandom(unsigned seed) {}

void srand48(long seed) {}

// The clock follows from the seed too, so that a run can be repeated.
time_t time(time_t* copy) {
  time_t now = 1000000000 + mcseed % 1000000000;
  if (copy) *copy = now;
  return now;
}

clock_t clock(void) { return 0; }

int gettimeofday(struct timeval* now, void* zone) {
  now->tv_sec = time(NULL);
  now->tv_usec = now->tv_sec % 999983;
  return 0;
})";

const std::string_view kTableFunctions = R"(long Table_Read(t_Table* table, char* name, long block) {
  if (!name || !*name || !strcmp(name, "NULL") || !strcmp(name, "0") || !strcmp(name, "none")) return table->rows = 0, -1;
  double* read = __read_table(name, block);
  table->rows = read[0], table->columns = read[1], table->data = read + 2;
  table->min_x = table->max_x = table->rows > 0 ? table->data[0] : 0;
  table->monotonic = table->rows > 1;
  for (long i = 0; i < table->rows; ++i) {
    if (table->data[i * table->columns] < table->max_x) table->monotonic = 0;
    table->min_x = fmin(table->min_x, table->data[i * table->columns]);
    table->max_x = fmax(table->max_x, table->data[i * table->columns]);
  }
  return table->rows * table->columns;
}

void Table_Free(t_Table* table) { table->rows = 0; }

long Table_Info(t_Table table) { return printf("The table has %ld rows of %ld numbers.\n", table.rows, table.columns), table.rows * table.columns; }

// A row or column beyond the table stands for the nearest one. In a vector, either index counts along it.
double Table_Index(t_Table table, long row, long column) {
  if (table.rows < 1) return 0;
  if (table.rows == 1 || table.columns == 1) row = column = row + column;
  row = fmax(0, fmin(row, table.rows - 1));
  column = fmax(0, fmin(column, table.columns - 1));
  return table.data[row * table.columns + column];
}

// This interpolates between the nearest rows on either side, in whatever order the rows are.
double Table_Value(t_Table table, double place, long column) {
  place = fmax(table.min_x, fmin(place, table.max_x));
  long below = -1, above = -1;
  double low = 0, high = 0;
  long start = 0, end = table.rows - 1;
  while (table.monotonic && end - start > 1) {
    long middle = (start + end) >> 1;
    if (table.data[middle * table.columns] > place) end = middle; else start = middle;
  }
  for (long row = start; row <= end; ++row) {
    double here = table.data[row * table.columns];
    if (here <= place && (below < 0 || here >= low)) below = row, low = here;
    if (here > place && (above < 0 || here < high)) above = row, high = here;
  }
  double first = Table_Index(table, below, column);
  return above < 0 ? first : first + (Table_Index(table, above, column) - first) * (place - low) / (high - low);
}

double Table_Value2d(t_Table table, double row, double column) {
  double i = floor(row), j = floor(column), down = row - i, across = column - j;
  return (1 - down) * ((1 - across) * Table_Index(table, i, j) + across * Table_Index(table, i, j + 1)) +
         down * ((1 - across) * Table_Index(table, i + 1, j) + across * Table_Index(table, i + 1, j + 1));
})";

const std::string_view kMcStasFunctions = R"(unsigned long mcget_ncount(void) { return __ncount(); }

double randpm1(void) { return 2 * rand01() - 1; }

double rand0max(double most) { return most * rand01(); }

double randminmax(double least, double most) { return least + (most - least) * rand01(); }

// This inverts the distribution function of a triangle from -1 to 1.
double randtriangle(void) {
  double u = randpm1();
  return copysign(1 - sqrt(1 - fabs(u)), u);
}

double scalar_prod(double x1, double y1, double z1, double x2, double y2, double z2) {
  return x1 * x2 + y1 * y2 + z1 * z2;
}

Coords coords_set(double x, double y, double z) {
  Coords v = {x, y, z};
  return v;
}

Coords coords_get(Coords v, double* x, double* y, double* z) {
  *x = v.x, *y = v.y, *z = v.z;
  return v;
}

Coords coords_scale(Coords v, double factor) { return coords_set(v.x * factor, v.y * factor, v.z * factor); }

Coords coords_neg(Coords v) { return coords_scale(v, -1); }

Coords coords_add(Coords a, Coords b) { return coords_set(a.x + b.x, a.y + b.y, a.z + b.z); }

Coords coords_sub(Coords a, Coords b) { return coords_add(a, coords_neg(b)); }

double coords_sp(Coords a, Coords b) { return scalar_prod(a.x, a.y, a.z, b.x, b.y, b.z); }

double coords_len(Coords v) { return sqrt(coords_sp(v, v)); }

Coords coords_xp(Coords a, Coords b) {
  return coords_set(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// This is Rodrigues's formula.
Coords __turned(Coords v, double angle, Coords axis) {
  NORM(axis.x, axis.y, axis.z);
  Coords along = coords_scale(axis, coords_sp(axis, v) * (1 - cos(angle)));
  return coords_add(coords_add(coords_scale(v, cos(angle)), coords_scale(coords_xp(axis, v), sin(angle))), along);
}

// The rows are the axes of a frame that is turned about x, then about its new y, then about its new z.
void rot_set_rotation(Rotation rows, double about_x, double about_y, double about_z) {
  for (int i = 0; i < 3; ++i) {
    Coords axis = __turned(coords_set(i == 0, i == 1, i == 2), about_z, coords_set(0, 0, 1));
    axis = __turned(__turned(axis, about_y, coords_set(0, 1, 0)), about_x, coords_set(1, 0, 0));
    rows[i][0] = axis.x, rows[i][1] = axis.y, rows[i][2] = axis.z;
  }
}

__Frame __frame(Coords x, Coords y, Coords z) {
  __Frame frame = {{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}};
  return frame;
}

Coords rot_apply(Rotation rows, Coords v) {
  double turned[3];
  for (int i = 0; i < 3; ++i) turned[i] = scalar_prod(rows[i][0], rows[i][1], rows[i][2], v.x, v.y, v.z);
  return coords_set(turned[0], turned[1], turned[2]);
}

void rot_transpose(Rotation from, Rotation to) {
  for (int i = 0; i < 3; ++i) for (int j = 0; j < 3; ++j) to[i][j] = from[j][i];
}

void rot_copy(Rotation to, Rotation from) {
  for (int i = 0; i < 3; ++i) for (int j = 0; j < 3; ++j) to[i][j] = from[i][j];
}

void rot_mul(Rotation a, Rotation b, Rotation product) {
  for (int i = 0; i < 3; ++i) for (int j = 0; j < 3; ++j) {
    product[i][j] = scalar_prod(a[i][0], a[i][1], a[i][2], b[0][j], b[1][j], b[2][j]);
  }
}

double* create_darr1d(int count) { return malloc(count * sizeof(double)); }

void destroy_darr1d(double* array) { free(array); }

// Finds the roots of a t^2 + b t + c, the earliest that lies ahead first, and returns their number.
int solve_2nd_order(double* first, double* second, double a, double b, double c) {
  double discriminant = b * b - 4 * a * c;
  if (discriminant < 0 || (a == 0 && b == 0)) return 0;
  double q = -(b + copysign(sqrt(discriminant), b)) / 2;
  double one = q == 0 ? 0 : c / q, other = a == 0 ? one : q / a;
  double early = fmin(one, other), late = fmax(one, other);
  *first = early > 0 ? early : late;
  if (second) *second = early > 0 ? late : early;
  return early == late ? 1 : 2;
}

int __hit(double* enter, double* leave, double first, double last) {
  *enter = first < last ? first : 0;
  *leave = first < last ? last : 0;
  return first < last;
}

int sphere_intersect(double* enter, double* leave, double x, double y, double z, double vx, double vy,
                     double vz, double radius) {
  return __hit(enter, leave, __in_sphere(0, x, y, z, vx, vy, vz, radius),
               __in_sphere(1, x, y, z, vx, vy, vz, radius));
}

// Returns 1 for a hit, plus 2 or 4 for entering by the top or bottom, plus 8 or 16 for leaving by them.
int cylinder_intersect(double* enter, double* leave, double x, double y, double z, double vx, double vy,
                       double vz, double radius, double height) {
  double first = __in_tube(0, x, y, z, vx, vy, vz, radius), last = __in_tube(1, x, y, z, vx, vy, vz, radius);
  double lid_in = __in_slab(0, y, vy, height / 2), lid_out = __in_slab(1, y, vy, height / 2);
  if (!__hit(enter, leave, fmax(first, lid_in), fmin(last, lid_out))) return 0;
  return 1 + (lid_in > first ? (vy < 0 ? 2 : 4) : 0) + (lid_out < last ? (vy > 0 ? 8 : 16) : 0);
}

int box_intersect(double* enter, double* leave, double x, double y, double z, double vx, double vy, double vz,
                  double width, double height, double depth) {
  double first = fmax(__in_slab(0, x, vx, width / 2), __in_slab(0, y, vy, height / 2));
  double last = fmin(__in_slab(1, x, vx, width / 2), __in_slab(1, y, vy, height / 2));
  return __hit(enter, leave, fmax(first, __in_slab(0, z, vz, depth / 2)),
               fmin(last, __in_slab(1, z, vz, depth / 2)));
}

// Draws a direction uniformly over the cone of a disk around the target, or over the sphere for radius 0. The
// vector is as long as the target is far.
void randvec_target_circle(double* x, double* y, double* z, double* solid_angle, double target_x,
                           double target_y, double target_z, double radius) {
  if (target_x == 0 && target_y == 0 && target_z == 0) target_z = 1;
  double u = rand01(), v = rand01(), distance = coords_len(coords_set(target_x, target_y, target_z));
  *x = distance * __aim_at_disc(0, target_x, target_y, target_z, radius, u, v);
  *y = distance * __aim_at_disc(1, target_x, target_y, target_z, radius, u, v);
  *z = distance * __aim_at_disc(2, target_x, target_y, target_z, radius, u, v);
  if (solid_angle) *solid_angle = __aim_at_disc(3, target_x, target_y, target_z, radius, u, v);
}

// Returns unit vectors to the side, up and ahead, for one who looks at the target and stands upright in the
// absolute frame. `rows` is the rotation of the frame in which all are given.
__Frame __facing(Coords ahead, Rotation rows) {
  Coords side = coords_xp(rot_apply(rows, coords_set(0, 1, 0)), ahead);
  if (coords_len(side) == 0) side = rot_apply(rows, coords_set(1, 0, 0));
  NORM(side.x, side.y, side.z);
  NORM(ahead.x, ahead.y, ahead.z);
  return __frame(side, coords_xp(ahead, side), ahead);
}

Coords __along_axes(__Frame axes, double side, double up, double ahead) {
  Rotation columns;
  rot_transpose(axes.rows, columns);
  return rot_apply(columns, coords_set(side, up, ahead));
}

// Draws a point uniformly over an upright rectangle facing the origin. The solid angle is seen from a point
// near the origin, with the cosine at the rectangle to the power `order`.
void randvec_target_rect_real(double* x, double* y, double* z, double* solid_angle, double target_x,
                              double target_y, double target_z, double width, double height, Rotation rows,
                              double from_x, double from_y, double from_z, int order) {
  if (width == 0 || height == 0) return randvec_target_circle(x, y, z, solid_angle, target_x, target_y, target_z, 0);
  Coords target = coords_set(target_x, target_y, target_z);
  double side = width / 2 * randpm1(), up = height / 2 * randpm1(), distance = coords_len(target);
  Coords point = coords_get(__along_axes(__facing(target, rows), side, up, distance), x, y, z);
  Coords path = coords_sub(point, coords_set(from_x, from_y, from_z));
  double cosine = coords_sp(path, target) / (coords_len(path) * distance);
  if (solid_angle) *solid_angle = width * height * pow(cosine, order) / coords_sp(path, path);
}

// Draws a direction uniformly over ranges of longitude and latitude around the target, in radians.
void randvec_target_rect_angular(double* x, double* y, double* z, double* solid_angle, double target_x,
                                 double target_y, double target_z, double width, double height, Rotation rows) {
  if (width == 0 || height == 0) return randvec_target_circle(x, y, z, solid_angle, target_x, target_y, target_z, 0);
  Coords target = coords_set(target_x, target_y, target_z);
  double longitude = width / 2 * randpm1(), up = sin(height / 2) * randpm1(), level = sqrt(1 - up * up);
  Coords unit = __along_axes(__facing(target, rows), level * sin(longitude), up, level * cos(longitude));
  coords_get(coords_scale(unit, coords_len(target)), x, y, z);
  if (solid_angle) *solid_angle = fabs(2 * width * sin(height / 2));
}

// Returns the field in T that turns a spin by so many degrees over that length, at -29.16 MHz per T.
double GetConstantField(double length, double wavelength, double degrees) {
  return degrees / 360 * (2 * PI * K2V / wavelength) / (-29.16e6 * length);
})";

}  // namespace psim::script
