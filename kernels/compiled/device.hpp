// On the GPU, the functions of a compiled component are members of a struct that derives from CRuntime. That
// gives them the ray's random numbers, which C would keep in a global variable.
//
// The card has two copies of the components' memory. The code reads the first, and must leave it as it is.
// What it adds to a variable goes to the second, atomically.
#pragma once

#include "kernels/compiled/link.hpp"
#include "kernels/gpu/launch.hpp"

namespace psim::kernel {

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;

// Each ray has its own copy of a variable that TRACE sets, unless the variable is larger than this.
template <class Variable, int MostBytes, bool IsCopied = sizeof(Variable) <= MostBytes>
struct Private {
  PSIM_FN explicit Private(Variable& shared) { memcpy((void*)&value, &shared, sizeof shared); }
  Variable value;
};
template <class Variable, int MostBytes>
struct Private<Variable, MostBytes, false> {
  Variable& value;
};

struct CRuntime {
  Stream<double> psim_stream;
  AimedKey psim_key;
  double psim_rays;
  I64 psim_sums_offset;  // The second copy of the memory lies so many bytes after the first.
  CompiledStatus* psim_status;
  void* psim_current;
  int mcgravitation;
  int psim_steps_left = 10000000;
  int psim_numbers_left = 0;
  double psim_next[3] = {};

  PSIM_FN double psim_uniform() {
    const double next = psim_next[0];
    if (psim_numbers_left-- > 0) {
      psim_next[0] = psim_next[1];
      psim_next[1] = psim_next[2];
      return next;
    }
    const Array<double, 4> drawn = psim_stream.uniforms(psim_key, true);
    for (int i = 0; i < 3; ++i) psim_next[i] = drawn[i + 1];
    psim_numbers_left = 3;
    return drawn[0];
  }
  PSIM_FN int rand() { return int(psim_uniform() * 0x1p31); }
  PSIM_FN U64 psim_ncount() const { return U64(psim_rays); }

  template <class Variable, class Amount>
  PSIM_FN void psim_add(Variable& variable, Amount amount) {
    if (!__isGlobal(&variable)) {
      variable += amount;
      return;
    }
    Variable* sum = reinterpret_cast<Variable*>(reinterpret_cast<char*>(&variable) + psim_sums_offset);
    if constexpr (kIsSame<Variable, double> || kIsSame<Variable, float> || kIsSame<Variable, int> ||
                  kIsSame<Variable, unsigned>) {
      atomicAdd(sum, Variable(amount));
    } else if constexpr (kIsSame<Variable, long> || kIsSame<Variable, unsigned long> ||
                         kIsSame<Variable, I64> || kIsSame<Variable, U64>) {
      atomicAdd(reinterpret_cast<U64*>(sum), U64(I64(amount)));
    } else {
      variable += amount;
    }
  }

  // Each loop of unknown length asks this, so that an endless one ends, and so does the code after an exit.
  PSIM_FN bool psim_goes_on() {
    if (--psim_steps_left == 0) psim_status->has_looped = 1;
    return psim_steps_left > 0;
  }
  PSIM_FN int exit(int /*status*/) {
    psim_status->has_exited = 1;
    return psim_steps_left = 0;
  }
  PSIM_FN void abort() { exit(1); }

  template <class... Values>
  PSIM_FN int printf(const Values&... /*values*/) {
    return psim_status->has_printed = 1;
  }
  template <class... Values>
  PSIM_FN int fprintf(const Values&... /*values*/) {
    return printf();
  }
  static PSIM_FN int fflush(int /*stream*/) { return 0; }

  static PSIM_FN int strcmp(const char* a, const char* b) {
    while (*a != 0 && *a == *b) ++a, ++b;
    return static_cast<unsigned char>(*a) - static_cast<unsigned char>(*b);
  }
  static PSIM_FN char* strcpy(char* to, const char* from) {
    return static_cast<char*>(memcpy(to, from, strlen(from) + 1));
  }
  static PSIM_FN unsigned long strlen(const char* text) {
    unsigned long length = 0;
    while (text[length] != 0) ++length;
    return length;
  }

  // A GPU has these, but their memory would not be the component's.
  void malloc() = delete;
  void free() = delete;

  // C has one function of each name, whatever the arguments are.
  static PSIM_FN double psim_from_bits(I64 bits) { return __longlong_as_double(bits); }
  static PSIM_FN int abs(int number) { return number < 0 ? -number : number; }
  static PSIM_FN int isnan(double x) { return x != x; }
  static PSIM_FN int isinf(double x) { return ::fabs(x) > 1.7976931348623157e308; }
  static PSIM_FN int isfinite(double x) { return ::fabs(x) <= 1.7976931348623157e308; }
#define PSIM_OF_ONE(name) \
  static PSIM_FN double name(double x) { return ::name(x); }
#define PSIM_OF_TWO(name) \
  static PSIM_FN double name(double x, double y) { return ::name(x, y); }
  // clang-format off
  PSIM_OF_ONE(sqrt) PSIM_OF_ONE(cbrt) PSIM_OF_ONE(exp) PSIM_OF_ONE(log) PSIM_OF_ONE(log10) PSIM_OF_ONE(fabs)
  PSIM_OF_ONE(sin) PSIM_OF_ONE(cos) PSIM_OF_ONE(tan) PSIM_OF_ONE(asin) PSIM_OF_ONE(acos) PSIM_OF_ONE(atan)
  PSIM_OF_ONE(sinh) PSIM_OF_ONE(cosh) PSIM_OF_ONE(tanh) PSIM_OF_ONE(erf) PSIM_OF_ONE(erfc) PSIM_OF_ONE(tgamma)
  PSIM_OF_ONE(floor) PSIM_OF_ONE(ceil) PSIM_OF_ONE(round) PSIM_OF_ONE(trunc) PSIM_OF_ONE(rint)
  PSIM_OF_TWO(pow) PSIM_OF_TWO(atan2) PSIM_OF_TWO(fmod) PSIM_OF_TWO(fmin) PSIM_OF_TWO(fmax) PSIM_OF_TWO(hypot)
  PSIM_OF_TWO(copysign)
  // clang-format on
#undef PSIM_OF_ONE
#undef PSIM_OF_TWO
};

// This is the kernel of a component whose C is in the struct Code.
template <class Code>
struct Compiled {
  CompiledLink link;

  template <class T, class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    CompiledLink own = link;
    own.magnet_cell = -1;
    own.has_photons = context.has_photons;
    CompiledStatus& status = context.launch.compiled[own.component];
    Code code{{{ray.stream.source, ray.stream.lineage, ray.stream.draws},
               context.key,
               own.ncount,
               context.launch.compiled_bytes,
               &status,
               status.component,
               context.has_gravity}};
    psim_ray in_c = own.enter(ray, context.cells, context.has_gravity);
    double outputs[kRayOutputs] = {};
    code.psim_trace(status.component, &in_c, reinterpret_cast<psim_cell*>(context.cells), outputs);
    ray.stream.draws = code.psim_stream.draws;
    own.leave(in_c, ray, context.cells, context);
    for (int i = 0; i < kRayOutputs; ++i) ray.outputs[i] = T(outputs[i]);
  }
};

}  // namespace psim::kernel
