// The C of a component starts with this file where it is preprocessed for the GPU, in place of the system's
// headers. device.hpp has the functions.
#define PSIM_FOR_GPU
#define PSIM_C_FN

#include "kernels/compiled/interface.h"
#include "kernels/compiled/macros.h"

#define NULL 0
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define HUGE_VAL psim_from_bits(0x7ff0000000000000LL)
#define INFINITY HUGE_VAL
#define NAN psim_from_bits(0x7ff8000000000000LL)
#define stdout 0
#define stderr 0
#define assert(condition) ((condition) ? 0 : exit(1))
#define psim_apply_field(particle)

typedef struct FILE FILE;
typedef long int64_t, time_t, off_t;
typedef unsigned long uint64_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef unsigned char uint8_t;
