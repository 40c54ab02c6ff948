// psim and the C that it compiles for an instrument share these types. The file is both C and C++.
#ifndef PSIM_COMPILED_INTERFACE_H
#define PSIM_COMPILED_INTERFACE_H

typedef struct Coords {
  double x, y, z;
} Coords;

// The names are those that McStas's components use. `_absorbed` holds a Fate. A photon has its wave
// vector and its electric field in place of the velocity and the spin.
#define PSIM_RAY_FIELDS                                 \
  double x, y, z, vx, vy, vz, sx, sy, sz, t, p, _phase; \
  long long _uid;                                       \
  long _index, _absorbed, _scattered, _restore;         \
  void* mcMagnet;                                       \
  int mcgravitation, allow_backprop;                    \
  Coords _gravity;

typedef struct psim_ray {
  PSIM_RAY_FIELDS
} psim_ray;

typedef union psim_cell {
  double real;
  long long integer;
} psim_cell;

// Every component's struct begins with these fields.
#define PSIM_COMPONENT_FIELDS                                \
  char _name[256], _type[256];                               \
  long _index;                                               \
  Coords _position_absolute, _position_relative;             \
  double _rotation_absolute[3][3], _rotation_relative[3][3]; \
  void* _instrument;

typedef struct psim_component {
  PSIM_COMPONENT_FIELDS
} psim_component;

// The instrument's struct begins with these fields. Its arrays count the components from 1. As in McStas 3,
// the counters stay 0.
#define PSIM_INSTRUMENT_FIELDS                     \
  char _name[256];                                 \
  Coords *_position_absolute, *_position_relative; \
  double *counter_N, *counter_P, *counter_P2;

typedef struct psim_instrument {
  PSIM_INSTRUMENT_FIELDS
} psim_instrument;

#if !defined(__CUDACC__) && !defined(PSIM_FOR_GPU)

// A value is a text if it has one, a list if `bytes` is not 0, and otherwise a number.
typedef struct psim_value {
  int is_given;
  double number;
  const char* text;
  const double* list;
  long bytes;
} psim_value;

// A component has passed this to DETECTOR_OUT. Each array holds rows * columns numbers, or is null.
typedef struct psim_output {
  int rank;  // This is the number of axes, or -1 for an event list, whose second label names its columns.
  const char *title, *file, *variable, *labels[2];
  double limits[2][2];
  long rows, columns;
  const double *rays, *weights, *squares;
} psim_output;

// The texts and numbers belong to psim until the next call.
typedef struct psim_table {
  const char *path, *header;
  const double* values;
  long rows, columns, blocks, bytes, end;
} psim_table;

// This describes a variable that TRACE adds to or sets. Its numbers lie behind `pointers` levels of pointers.
typedef struct psim_variable {
  const char* name;
  int is_sum;
  void* address;
  long bytes;
  int pointers;
  char type;  // The letter is d, f, l or i for double, float, long or int, and 0 for any other type.
} psim_variable;

// The compiled code reaches psim through this struct alone.
typedef struct psim_host psim_host;
struct psim_host {
  void (*draw)(psim_host*);  // This refills `numbers`.
  double numbers[4];
  int numbers_left;
  void* (*reallocate)(psim_host*, void* block, size_t bytes);  // A size of 0 frees the block.
  FILE* (*open)(psim_host*, const char* name, const char* mode);
  int (*close)(psim_host*, FILE*);
  const char* (*find)(psim_host*, const char* name);
  int (*rename)(psim_host*, const char* from, const char* to);  // Without `to`, the file is removed.
  psim_table (*read_table)(psim_host*, const char* name, long block, long offset, long most_rows);
  void (*output)(psim_host*, const psim_output*);
  void (*line)(psim_host*, const Coords* points, int count);
  void (*variable)(psim_host*, const psim_variable*);
  void (*apply_field)(psim_host*, psim_ray*);  // This is null outside the fields of built-in types.
  void (*decline)(psim_host*, const char* function);
  void (*exit)(psim_host*, int status);
  FILE* printed;
  psim_instrument* instrument;
  void* current;                // This is the component whose code is running.
  psim_component** components;  // The list ends with a null.
  unsigned long long ncount;
  long seed;
  long fixed_time;  // Unless this is 0, time() returns it.
  int gravity;
  const char *instrument_name, *instrument_path;
};

// This is a TRACE, an EXTEND or a condition, whose value it returns.
typedef int psim_ray_code(void* component, psim_ray*, psim_cell* cells, double* outputs);

// A section that a component lacks is null.
typedef struct psim_class {
  long bytes;
  void (*set)(void* component, const psim_value* parameters);
  void (*initialize)(void*), (*save)(void*), (*finally)(void*), (*display)(void*), (*list_variables)(void*);
  psim_ray_code* trace;
} psim_class;

// The library exports this under the name psim_exported.
typedef struct psim_library {
  void (*start)(psim_host*, const psim_value* parameters);
  void (*setup)(void), (*finally)(void);
  psim_value (*evaluate)(int expression, void* component);
  int* gravity;
  const psim_class* const* classes;  // Each component has one.
  psim_ray_code* const* scripts;
} psim_library;

#endif
#endif
