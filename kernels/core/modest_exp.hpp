// These exponentials leave out the special cases of the standard library's.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Makes a power of two from the whole number that reduce_exponent leaves in the last bits. The version for
// packs is in lib/simd/pack.hpp.
template <class R>
struct PowerOfTwo {
  static PSIM_FN R of(R shifted) {
#ifdef __CUDACC__
    if constexpr (sizeof(R) == sizeof(float)) {
      return __int_as_float(__float_as_int(shifted) << 23);
    } else {
      return __hiloint2double(__double2loint(shifted) << 20, 0);
    }
#else
    if constexpr (sizeof(R) == sizeof(float)) {
      return __builtin_bit_cast(R, __builtin_bit_cast(U32, shifted) << 23);
    } else {
      return __builtin_bit_cast(R, __builtin_bit_cast(U64, shifted) << 52);
    }
#endif
  }
};

// exp(x) equals power * exp(rest), where `rest` is within ln(2) / 2 of 0.
template <class R>
struct ReducedExponent {
  R power, rest;

  // Returns exp(rest) - 1, by Taylor's series.
  PSIM_FN R growth() const {
    if constexpr (sizeof(Scalar<R>) == sizeof(float)) {
      return polynomial(rest, {0.5, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040}) * square(rest) +
             rest;
    } else {
      return polynomial(rest, {0.5, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                               1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600}) *
                 square(rest) +
             rest;
    }
  }
};

// The exponential of x must be a normal floating-point number.
template <class R>
PSIM_FN ReducedExponent<R> reduce_exponent(const R& x) {
  using T = Scalar<R>;
  // Adding this rounds to a whole number, which it leaves in the last bits with an exponent's bias.
  constexpr T kShifter = sizeof(T) == sizeof(double) ? T(0x1.8p52 + 1023) : T(0x1.8p23 + 127);
  const R shifted = x * T(1.4426950408889634) + kShifter;
  const R doublings = shifted - kShifter;
  return {PowerOfTwo<R>::of(shifted),
          (x - doublings * T(0.693359375)) + doublings * T(2.1219444005469057e-4)};  // ln 2 is in two parts.
}

inline constexpr double kModestExponent = 60;

// Returns exp(x). Beyond |x| = 60 the result is merely tiny or huge.
template <class R>
PSIM_FN R modest_exp(const R& x) {
#ifdef __CUDACC__
  if constexpr (sizeof(R) == sizeof(float)) return __expf(x);
#endif
  const ReducedExponent<R> reduced = reduce_exponent<R>(min(max(x, R(-kModestExponent)), R(kModestExponent)));
  return reduced.growth() * reduced.power + reduced.power;
}

// Returns height / (1 + exp(x)), for x < 60. Pade's exp(r) = (even + odd) / (even - odd) shares the division.
template <class R>
PSIM_FN R smooth_step_down(const R& height, const R& x) {
  using T = Scalar<R>;
#ifdef __CUDACC__
  if constexpr (sizeof(R) == sizeof(float)) return quotient(height, 1 + __expf(x));
#endif
  const ReducedExponent<R> reduced = reduce_exponent<R>(max(x, R(-kModestExponent)));
  const R r2 = square(reduced.rest);
  constexpr bool kDouble = sizeof(T) == sizeof(double);
  const R even = (kDouble ? r2 * T(1.0 / 1008) + T(1.0 / 9) : R(T(0.1))) * r2 + T(1);
  const R odd =
      ((kDouble ? r2 * T(1.0 / 30240) + T(1.0 / 72) : R(T(1.0 / 120))) * r2 + T(0.5)) * reduced.rest;
  return quotient<R>(height * (even - odd), (even + odd) * reduced.power + (even - odd));
}

}  // namespace psim::kernel
