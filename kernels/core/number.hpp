// The physics is written in two kinds of number. T is float or double. R is T, or on the CPU a pack of
// several T (lib/simd/pack.hpp), for which a comparison gives a mask and `select` takes the place of `if`.
#pragma once

#ifdef __CUDACC__
#define PSIM_FN __device__ __forceinline__
#define PSIM_OUTLINED __device__ __noinline__
#define PSIM_MATH(name) ::name
#define PSIM_INLINE
#else
#define PSIM_FN inline __attribute__((always_inline))
#define PSIM_OUTLINED inline __attribute__((noinline))
#define PSIM_MATH(name) __builtin_##name
#define PSIM_INLINE __attribute__((always_inline))  // This form is for lambdas.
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
using Count = typename NumberTraits<R>::Count;  // A Count is a small whole number for each ray.

// Unlike a C array, an Array can be copied, and narrowed to single precision with its parameter struct.
template <class Element, int Size>
struct Array {
  Element elements[Size];
  PSIM_FN constexpr Element& operator[](int i) { return elements[i]; }
  PSIM_FN constexpr const Element& operator[](int i) const { return elements[i]; }
};

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kDegree = kPi / 180;
inline constexpr double kFwhmPerSigma = 2.3548200450309493;  // For a Gaussian this is sqrt(8 ln 2).

PSIM_FN bool any(bool mask) { return mask; }

template <class Value>
PSIM_FN Value select(bool mask, const Value& if_true, const Value& if_false) {
  return mask ? if_true : if_false;
}

// Returns 0 where the mask is not set. For packs that costs a third of a `select`.
template <class Value>
PSIM_FN Value only_if(bool mask, const Value& value) {
  return mask ? value : Value(0);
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

// Returns x * y + z, rounded once.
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

// The coefficients run from the constant up. Even and odd terms are summed apart, so that they run at once.
template <class R, int Size>
PSIM_FN R polynomial(const R& x, const double (&coefficients)[Size]) {
  using T = Scalar<R>;
  const R x2 = x * x;
  R parts[2] = {R(T(coefficients[(Size - 1) / 2 * 2])), R(T(coefficients[Size / 2 * 2 - 1]))};
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
  for (int i = Size - 3; i >= 0; --i) parts[i % 2] = parts[i % 2] * x2 + T(coefficients[i]);
  return parts[1] * x + parts[0];
}

template <class R>
struct SinCos {
  R sin, cos;
};

// sincos_turns takes its angle in whole turns, which needs no range reduction by pi. A reciprocal may be off
// in its last place.
#ifdef __CUDACC__
// Uses Newton's method, and omits the care for rounding and subnormals that is most of a division's work.
PSIM_FN double one_over(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = 1 - x * estimate;
  const double refined = estimate + estimate * (error + error * error);
  return abs(error) < 1 ? refined : estimate;  // The estimate for 0 or infinity is already right.
}
PSIM_FN float one_over(float x) { return __fdividef(1, x); }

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
PSIM_FN R one_over(const R& x) {
  return R(1) / x;
}

template <class R>
PSIM_FN R inverse_sqrt(const R& x) {
  return R(1) / sqrt(x);
}

// Uses a Taylor series within an eighth of a turn. xsimd's own sine picks its method by the largest lane,
// which would let a ray's rounding depend on its neighbours in the batch.
template <class R>
PSIM_FN SinCos<R> sincos_turns(const R& turns) {
  using T = Scalar<R>;
  const R quarters = floor(turns * T(4) + T(0.5));
  const R x = (turns - quarters * T(0.25)) * T(2 * kPi);
  const R x2 = x * x;
  R sine;
  R cosine;
  if constexpr (sizeof(T) == sizeof(double)) {
    sine = polynomial(x2, {-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800,
                           -1.0 / 1307674368000});
    cosine = polynomial(x2, {-0.5, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600,
                             -1.0 / 87178291200, 1.0 / 20922789888000});
  } else {
    sine = polynomial(x2, {-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880});
    cosine = polynomial(x2, {-0.5, 1.0 / 24, -1.0 / 720, 1.0 / 40320});
  }
  sine = sine * (x2 * x) + x;
  cosine = cosine * x2 + T(1);
  // `level` and `upright` are the cosine and sine of the whole quarters, each 0, 1 or -1.
  const R quadrant = quarters - floor(turns + T(0.5)) * T(4);
  const R level = T(1) - abs(quadrant);
  const R upright = quadrant * level + quadrant;
  return {sine * level + cosine * upright, cosine * level - sine * upright};
}
#endif

// Divides quickly, for the hottest loops. The divisor must be finite and not 0.
template <class R>
PSIM_FN R quotient(const R& above, const R& below) {
#ifdef __CUDACC__
  return above * one_over(below);
#else
  return above / below;
#endif
}

template <class R>
PSIM_FN SinCos<R> sin_cos(const R& radians) {
  return sincos_turns(radians * Scalar<R>(0.5 / kPi));
}

}  // namespace psim::kernel
