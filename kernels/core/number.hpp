// The numbers that physics is written in. T is float or double. R is T, or on the CPU a pack of several
// T (lib/cpu/pack.hpp), for which a comparison gives a mask and `select` takes the place of `if`.
#pragma once

#ifdef __CUDACC__
#define PSIM_FN __device__ __forceinline__
#define PSIM_OUTLINED __device__ __noinline__
#define PSIM_MATH(name) ::name
#else
#define PSIM_FN inline __attribute__((always_inline))
#define PSIM_OUTLINED inline __attribute__((noinline))
#define PSIM_MATH(name) __builtin_##name
#endif

namespace psim::kernel {

using U32 = unsigned int;
using U64 = unsigned long long;
using I64 = long long;

template <class R>
struct NumberTraits {
  using Scalar = R;
  using Mask = bool;
  using Count = int;
};

template <class R>
using Scalar = typename NumberTraits<R>::Scalar;
template <class R>
using Mask = typename NumberTraits<R>::Mask;
template <class R>
using Count = typename NumberTraits<R>::Count;  // a small whole number for each ray

// A C array that can be copied, and narrowed to single precision with its parameter struct.
template <class Element, int Size>
struct Array {
  Element elements[Size];
  PSIM_FN constexpr Element& operator[](int i) { return elements[i]; }
  PSIM_FN constexpr const Element& operator[](int i) const { return elements[i]; }
};

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kDegree = kPi / 180;

PSIM_FN bool any(bool mask) { return mask; }

template <class Value>
PSIM_FN Value select(bool mask, const Value& if_true, const Value& if_false) {
  return mask ? if_true : if_false;
}

#define PSIM_UNARY(name, c_name)                                 \
  PSIM_FN double name(double x) { return PSIM_MATH(c_name)(x); } \
  PSIM_FN float name(float x) { return PSIM_MATH(c_name##f)(x); }
#define PSIM_BINARY(name, c_name)                                             \
  PSIM_FN double name(double x, double y) { return PSIM_MATH(c_name)(x, y); } \
  PSIM_FN float name(float x, float y) { return PSIM_MATH(c_name##f)(x, y); }
PSIM_UNARY(abs, fabs)
PSIM_UNARY(sqrt, sqrt)
PSIM_UNARY(floor, floor)
PSIM_UNARY(exp, exp)
PSIM_UNARY(expm1, expm1)
PSIM_UNARY(log, log)
PSIM_UNARY(log1p, log1p)
PSIM_UNARY(asin, asin)
PSIM_UNARY(acos, acos)
PSIM_BINARY(atan2, atan2)
PSIM_BINARY(copysign, copysign)
#undef PSIM_UNARY
#undef PSIM_BINARY

// x * y + z, rounded once.
PSIM_FN double fma(double x, double y, double z) { return PSIM_MATH(fma)(x, y, z); }
PSIM_FN float fma(float x, float y, float z) { return PSIM_MATH(fmaf)(x, y, z); }

PSIM_FN double min(double x, double y) { return y < x ? y : x; }
PSIM_FN float min(float x, float y) { return y < x ? y : x; }
PSIM_FN double max(double x, double y) { return x < y ? y : x; }
PSIM_FN float max(float x, float y) { return x < y ? y : x; }

template <class R>
PSIM_FN R square(const R& x) {
  return x * x;
}

template <class R>
PSIM_FN Mask<R> is_finite(const R& x) {
  return abs(x) < R(sizeof(Scalar<R>) == 8 ? 1e300 : 3e38);
}

template <class R>
struct SinCos {
  R sin, cos;
};

// sincos_turns takes its angle in whole turns, which needs no range reduction by pi.
#ifdef __CUDACC__
PSIM_FN double inverse_sqrt(double x) { return ::rsqrt(x); }
PSIM_FN float inverse_sqrt(float x) { return ::rsqrtf(x); }

PSIM_FN SinCos<double> sincos_turns(double turns) {
  SinCos<double> result;
  ::sincospi(2 * turns, &result.sin, &result.cos);
  return result;
}

PSIM_FN SinCos<float> sincos_turns(float turns) {
  SinCos<float> result;
  ::sincospif(2 * turns, &result.sin, &result.cos);
  return result;
}
#else
template <class R>
PSIM_FN R inverse_sqrt(const R& x) {
  return R(1) / sqrt(x);
}

// Taylor series within an eighth of a turn. xsimd's own sine picks its method by the largest lane, which
// would let a ray's rounding depend on its neighbours in the batch.
template <class R>
PSIM_FN SinCos<R> sincos_turns(const R& turns) {
  using T = Scalar<R>;
  const R quarters = floor(turns * T(4) + T(0.5));
  const R x = (turns - quarters * T(0.25)) * T(2 * kPi);
  const R x2 = x * x;
  R sine(1);
  R cosine(1);
#pragma GCC unroll 8
  for (int n = sizeof(T) == 8 ? 16 : 10; n > 0; n -= 2) {
    sine = T(1) - x2 * T(1.0 / (n * (n + 1))) * sine;
    cosine = T(1) - x2 * T(1.0 / (n * (n - 1))) * cosine;
  }
  sine *= x;
  const R quadrant = quarters - floor(quarters * T(0.25)) * T(4);
  const Mask<R> odd = quadrant == R(1) || quadrant == R(3);
  const R sin = select(odd, cosine, sine);
  const R cos = select(odd, sine, cosine);
  return {select(quadrant >= R(2), -sin, sin), select(quadrant == R(1) || quadrant == R(2), -cos, cos)};
}
#endif

template <class R>
PSIM_FN SinCos<R> sin_cos(const R& radians) {
  return sincos_turns(radians * Scalar<R>(0.5 / kPi));
}

}  // namespace psim::kernel
