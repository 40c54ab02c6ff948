// The C of an instrument starts with this file where it is compiled for the CPU. host.c has the definitions.
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "kernels/compiled/interface.h"
#include "kernels/compiled/macros.h"

#define PSIM_C_FN static inline

extern psim_host* psim;
extern char instrument_name[256], instrument_source[CHAR_BUF_LENGTH], *instrument_exe, *dirname, *mcformat;
extern int mcgravitation, mcNUMCOMP, mcdotrace, mcdisable_output_files;
extern int mpi_node_count, mpi_node_rank, mpi_node_root;
extern long mcseed, MONND_BUFSIZ;
#define mcncount psim_ncount()

#define psim_current (psim->current)

extern const int psim_reads_summaries;  // Summaries take time, and most code ignores them.

void psim_start_host(psim_host*, size_t instrument_bytes);

// Returns a copy of a list, or of a text if `bytes` is 0, with room for the code to make it longer.
void* psim_copy(const void* value, size_t bytes);

PSIM_C_FN double psim_uniform(void) {
  if (psim->numbers_left == 0) psim->draw(psim);
  return psim->numbers[--psim->numbers_left];
}

#define psim_ncount() (psim->ncount + 0)
#define psim_apply_field(particle)                \
  if (psim->apply_field) {                        \
    psim_ray in_field;                            \
    memcpy(&in_field, particle, sizeof in_field); \
    psim->apply_field(psim, &in_field);           \
    memcpy(particle, &in_field, sizeof in_field); \
  }

void mcset_ncount(unsigned long long);
int _getcomp_index(const char* name);
void* psim_parameters_of(const char* name, const char* type);
#define _getvar_parameters(name) psim_parameters_of(name, NULL)
double index_getdistance(int first, int second);
#define getdistance(first, second) index_getdistance(_getcomp_index(first), _getcomp_index(second))
#define setpos_getdistance getdistance

char* stracpy(char* to, const char* from, size_t room);
char* strcasestr(const char* text, const char* part);
long psim_random(void);
#define random() psim_random()
#define mt_random() psim_random()
#define srandom(seed) ((void)(seed))
char* mcfull_file(const char* name, const char* ending);
FILE* mcnew_file(const char* name, const char* ending, int* exists);

// The arguments are doubles, each of which is set or UNSET.
int psim_count_set(int count, ...);
#define any_set(count, ...) (psim_count_set(count, __VA_ARGS__) > 0)
#define all_set(count, ...) (psim_count_set(count, __VA_ARGS__) == (count))
#define any_unset(...) (!all_set(__VA_ARGS__))
#define all_unset(...) (!any_set(__VA_ARGS__))

// An array of two or three dimensions has its elements in one block, behind blocks of pointers.
void* psim_create_array(size_t element_bytes, int rank, long rows, long columns, long layers);
void psim_destroy_array(void* array, int rank);
#define create_darr2d(rows, columns) ((DArray2d)psim_create_array(sizeof(double), 2, rows, columns, 1))
#define create_darr3d(...) ((DArray3d)psim_create_array(sizeof(double), 3, __VA_ARGS__))
#define create_iarr1d(count) ((IArray1d)calloc(count, sizeof(int)))
#define create_iarr2d(rows, columns) ((IArray2d)psim_create_array(sizeof(int), 2, rows, columns, 1))
#define create_iarr3d(...) ((IArray3d)psim_create_array(sizeof(int), 3, __VA_ARGS__))
#define destroy_iarr1d free
#define destroy_darr2d(array) psim_destroy_array(array, 2)
#define destroy_darr3d(array) psim_destroy_array(array, 3)
#define destroy_iarr2d destroy_darr2d
#define destroy_iarr3d destroy_darr3d

// The arguments after the file's name say whose output it is, which psim knows.
MCDETECTOR psim_detector_out(psim_output);
#define DETECTOR_OUT_0D(title, rays, sum, squares) \
  psim_detector_out((psim_output){                 \
      0, title, 0, 0, {0}, {{0}}, 1, 1, (double[]){rays}, (double[]){sum}, (double[]){squares}})
#define DETECTOR_OUT_1D(title, x_label, y_label, variable, low, high, bins, rays, sums, squares, file) \
  psim_detector_out((psim_output){                                                                     \
      1, title, file, variable, {x_label, y_label}, {{low, high}}, bins, 1, rays, sums, squares})
#define DETECTOR_OUT_2D(title, x_label, y_label, x_low, x_high, y_low, y_high, rows, columns, rays, sums, \
                        squares, file)                                                                    \
  psim_detector_out((psim_output){2,                                                                      \
                                  title,                                                                  \
                                  file,                                                                   \
                                  0,                                                                      \
                                  {x_label, y_label},                                                     \
                                  {{x_low, x_high}, {y_low, y_high}},                                     \
                                  rows,                                                                   \
                                  columns,                                                                \
                                  rays,                                                                   \
                                  sums,                                                                   \
                                  squares})
#define DETECTOR_OUT(...) DETECTOR_OUT_0D(NAME_CURRENT_COMP, __VA_ARGS__)
#define mcdetector_out_0D(a, b, c, d, ...) DETECTOR_OUT_0D(a, b, c, d)
#define mcdetector_out_1D(a, b, c, d, e, f, g, h, i, j, k, ...) \
  DETECTOR_OUT_1D(a, b, c, d, e, f, g, h, i, j, k)
#define mcdetector_out_2D(a, b, c, d, e, f, g, h, i, j, k, l, m, ...) \
  DETECTOR_OUT_2D(a, b, c, d, e, f, g, h, i, j, k, l, m)
#define mcdetector_out_2D_list mcdetector_out_2D
#define mcdetector_out_list(title, x_label, names, rows, columns, values, file, ...) \
  psim_detector_out((psim_output){-1, title, file, 0, {x_label, names}, {{0}}, rows, columns, 0, values, 0})

// MCDISPLAY draws with these. A box, cylinder or cone stands around its centre, along the axis n.
void mcdis_multiline(int count, ...);
void mcdis_rectangle(const char* plane, double x, double y, double z, double width, double height);
void mcdis_circle(const char* plane, double x, double y, double z, double radius);
void psim_draw_box(double x, double y, double z, double width, double height, double depth, ...);
void psim_draw_round(Coords centre, double lower_radius, double upper_radius, double height, Coords axis);
void psim_draw_sphere(double x, double y, double z, double radius, ...);
void mcdis_polyhedron(const char* json);
#define mcdis_magnify(what)
#define mcdis_line(a, b, c, d, e, f) \
  mcdis_multiline(2, (double)(a), (double)(b), (double)(c), (double)(d), (double)(e), (double)(f))
#define mcdis_dashed_line(a, b, c, d, e, f, dashes) mcdis_line(a, b, c, d, e, f)
#define mcdis_polygon mcdis_multiline
#define mcdis_box psim_draw_box
#define mcdis_sphere psim_draw_sphere
#define mcdis_cylinder(x, y, z, radius, height, thickness, ...) \
  psim_draw_round(coords_set(x, y, z), radius, radius, height, coords_set(__VA_ARGS__))
#define mcdis_cone(x, y, z, radius, height, ...) \
  psim_draw_round(coords_set(x, y, z), radius, 0, height, coords_set(__VA_ARGS__))
#define mcdis_annulus(x, y, z, outer, inner, ...) \
  psim_draw_round(coords_set(x, y, z), outer, inner, 0, coords_set(__VA_ARGS__))
#define mcdis_Circle(x, y, z, radius, ...) mcdis_annulus(x, y, z, radius, radius, __VA_ARGS__)
#define mcdis_new_circle mcdis_Circle
#define mcdis_disc mcdis_Circle

// These two describe an expression to psim, by its type.
psim_value psim_number(double number, long bytes), psim_text(const char*text, long bytes),
    psim_list(const void*list, long bytes);
#define PSIM_VALUE(value) \
  _Generic((value), char*: psim_text, const char*: psim_text, double*: psim_list, void*: psim_list, \
           const double*: psim_list, default: psim_number)((value), sizeof(value))
#define PSIM_VARIABLE(name, is_sum, whole, pointers, element)                                   \
  psim->variable(psim, &(psim_variable){name, is_sum, (void*)&(whole), sizeof(whole), pointers, \
                                        _Generic((element), double                              \
                                                 : 'd', float                                   \
                                                 : 'f', long                                    \
                                                 : 'l', long long                               \
                                                 : 'l', unsigned long                           \
                                                 : 'l', unsigned long long                      \
                                                 : 'l', int                                     \
                                                 : 'i', unsigned                                \
                                                 : 'i', default : 0)})
