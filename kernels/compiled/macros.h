// These are the macros that McStas's components expect, for the CPU and the GPU alike. Within TRACE, names
// such as x are macros too, so the ray's motion is left to the functions of functions.h.

typedef double MCNUM, Rotation[3][3];
typedef double *DArray1d, **DArray2d, ***DArray3d;
typedef int *IArray1d, **IArray2d, ***IArray3d;
typedef unsigned long long randstate_t;
typedef struct {
  Rotation rows;
} __Frame;

#define CHAR_BUF_LENGTH 1024

// An output's function returns this summary of it.
typedef struct mcdetector_struct {
  char filename[CHAR_BUF_LENGTH], options[CHAR_BUF_LENGTH], title[256], xlabel[256], ylabel[256], xvar[256],
      yvar[256];
  int rank, istransposed;
  double intensity, error, events, min, max, mean, centerX, halfwidthX, centerY, halfwidthY;
  double xmin, xmax, ymin, ymax, *p0, *p1, *p2;
  long m, n, p;
} MCDETECTOR;

#define MC_PATHSEP_C '/'
#define MC_PATHSEP_S "/"
#define MCSTAS "."
#define MCCODE_NAME "mcstas"
#define FLAVOR_UPPER "MCSTAS"
#define MCCODE_VERSION "3.7"
#define MCCODE_STRING "psim"
#define __MCCODE_VERSION__ 307000L
#define MCCODE_PARTICLE "neutron"
#define MCCODE_PARTICLE_CODE 2112
#define MCCODE_R_H
#define MCSTAS_R_H
#define USE_OFF
#define MPI_MASTER(...) __VA_ARGS__
#define SIG_MESSAGE(...)
#define DEBUG_STATE()
#define DEBUG_SCATTER()
#define mcstatic

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SQR(a) ((a) * (a))
#define SIGN(a) ((a) > 0 ? 1 : -1)
#define is_unset(value) isnan((double)(value))
#define is_set(value) (!is_unset(value))
#define nans_match(a, b) (is_unset(a) && is_unset(b))
#define is_valid(value) isfinite((double)(value))

#define INDEX_CURRENT_COMP (_comp->_index)
#define NAME_CURRENT_COMP (_comp->_name)
#define TYPE_CURRENT_COMP (_comp->_type)
#define POS_A_CURRENT_COMP (_comp->_position_absolute)
#define POS_R_CURRENT_COMP (_comp->_position_relative)
#define ROT_A_CURRENT_COMP (_comp->_rotation_absolute)
#define ROT_R_CURRENT_COMP (_comp->_rotation_relative)
#define POS_A_COMP_INDEX(index) (instrument->_position_absolute[index])
#define POS_R_COMP_INDEX(index) (instrument->_position_relative[index])
#define POS_A_COMP(name) (_##name##_var._position_absolute)
#define ROT_A_COMP(name) (_##name##_var._rotation_absolute)
#define NAME_INSTRUMENT (instrument->_name)
#define _instrument_var (*instrument)
#define INSTRUMENT_GETPAR(name) (instrument->_parameters.name)
#define COMP_GETPAR(component, name) (_##component##_var._parameters.name)
#define COMP_GETPAR3(type, component, name) \
  (&((_class_##type##_parameters*)psim_parameters_of(component, #type))->name)

// McStas 2 has these names.
#define MC_GETPAR COMP_GETPAR
#define mccompcurname NAME_CURRENT_COMP
#define mccompcurindex INDEX_CURRENT_COMP
#define mcinstrument_name instrument_name
#define mcinstrument_source instrument_source
#define mcdirname dirname
#define mcrun_num mcget_run_num()
#define STORE_NEUTRON(...)

// A ray's random numbers follow from its identity, so the generator's state is never looked at.
#define MC_RAND_MAX 0xffffffffUL
#define rand01() psim_uniform()
#define randnorm() psim_normal()
#define _rand01(state) rand01()
#define _rand01_opague(state) rand01()
#define _randpm1(state) randpm1()
#define _randnorm2(state) randnorm()
#define _rand0max(most, state) rand0max(most)
#define _randminmax(least, most, state) randminmax(least, most)
#define _randtriangle(state) randtriangle()
#define randvec_target_sphere randvec_target_circle
#define randvec_target_rect(...) randvec_target_rect_real(__VA_ARGS__, 0, 0, 0, 1)

#define NORM(a, b, c) norm_func(&(a), &(b), &(c))
#define vec_prod(a, b, c, ...) vec_prod_func(&(a), &(b), &(c), __VA_ARGS__)
#define rotate(a, b, c, x1, y1, z1, angle, x2, y2, z2) \
  coords_get(__turned(coords_set(x1, y1, z1), angle, coords_set(x2, y2, z2)), &(a), &(b), &(c))

#define SCATTERED (_particle->_scattered)
#define ABSORBED (_particle->_absorbed)
#define RESTORE (_particle->_restore)
#define SCATTER (void)++SCATTERED
#define RESTORE_NEUTRON(...) RESTORE = 1;
#define mcget_run_num() ((unsigned long long)_particle->_uid)
#define ALLOW_BACKPROP psim_allow_backprop(_particle, 1)
#define DISALLOW_BACKPROP psim_allow_backprop(_particle, 0)
#define PSIM_END_IF(ends) \
  do {                    \
    if (ends) return;     \
  } while (0)
#define ABSORB PSIM_END_IF(ABSORBED = 1)

// McStas's library of magnetic fields defines this anew.
#define PROP_MAGNET(duration)

#define PSIM_FLY(duration, acceleration, is_allowed)         \
  do {                                                       \
    const double psim_duration = (duration);                 \
    PSIM_END_IF(!(is_allowed));                              \
    if (psim_is_in_magnet(_particle) && psim_duration > 0) { \
      PROP_MAGNET(psim_duration);                            \
    }                                                        \
    psim_fly(_particle, psim_duration, acceleration);        \
  } while (0)
#define mcPROP_DT(duration) PSIM_FLY(duration, coords_set(0, 0, 0), 1)
#define PROP_DT(duration) \
  PSIM_FLY(duration, psim_gravity(_particle), psim_may_fly(_particle, psim_duration, 1))
#define PROP_GRAV_DT(duration, ...) \
  PSIM_FLY(duration, coords_set(__VA_ARGS__), psim_may_fly(_particle, psim_duration, 0))
#define PSIM_FLY_TO_PLANE(axis)                                            \
  do {                                                                     \
    PSIM_FLY(psim_time_to_plane(_particle, axis), psim_gravity(_particle), \
             psim_may_reach_plane(_particle, axis, psim_duration));        \
    psim_put_on_plane(_particle, axis);                                    \
  } while (0)
#define PROP_X0 PSIM_FLY_TO_PLANE(0)
#define PROP_Y0 PSIM_FLY_TO_PLANE(1)
#define PROP_Z0 PSIM_FLY_TO_PLANE(2)
#define mcPROP_X0 PROP_X0
#define mcPROP_Y0 PROP_Y0
#define mcPROP_Z0 PROP_Z0

// The functions that scripts and components share call these.
#define __ncount() psim_ncount()
#define __in_tube(end, x, y, z, vx, vy, vz, radius) __in_sphere(end, x, 0, z, vx, 0, vz, radius)
