// Rays need these functions of packs most. Overload resolution prefers them to xsimd's own. They take a third
// of the time, are right to a few units in the last place, and treat subnormal numbers as 0.
#pragma once

#include <limits>
#include <numbers>

#include "lib/simd/pack.hpp"

namespace xsimd {

// xsimd's fma may round twice, and does with AVX-512 in version 8.
template <class T>
PSIM_FN psim::cpu::Pack<T> fma(const psim::cpu::Pack<T>& x, const psim::cpu::Pack<T>& y,
                               const psim::cpu::Pack<T>& z) {
  using psim::cpu::lane;
  psim::cpu::Pack<T> sum = z;
  for (int i = 0; i < psim::cpu::kLanes<T>; ++i)
    lane(sum, i) = psim::kernel::fma(lane(x, i), lane(y, i), lane(z, i));
  return sum;
}

// Returns exp(x) - less.
template <class T>
PSIM_FN psim::cpu::Pack<T> exp_less(const psim::cpu::Pack<T>& x, T less) {
  using R = psim::cpu::Pack<T>;
  const R limit(sizeof(T) == sizeof(double) ? 708 : 87);
  const auto reduced = psim::kernel::reduce_exponent(x);
  const R power = only_if(x > -limit, reduced.power);
  const R regular = only_if(x > -limit, reduced.growth()) * power + (power - less);
  return select(x < limit, regular, x * std::numeric_limits<T>::infinity());
}

template <class T>
PSIM_FN psim::cpu::Pack<T> exp(const psim::cpu::Pack<T>& x) {
  return exp_less(x, T(0));
}

template <class T>
PSIM_FN psim::cpu::Pack<T> expm1(const psim::cpu::Pack<T>& x) {
  return exp_less(x, T(1));
}

// With x = m 2^k and m within a factor of root 2 of 1, ln m = 2 artanh((m - 1) / (m + 1)).
template <class T>
PSIM_FN psim::cpu::Pack<T> log(const psim::cpu::Pack<T>& x) {
  using R = psim::cpu::Pack<T>;
  using Bits = psim::cpu::PackBits<T>;
  using Limits = std::numeric_limits<T>;
  constexpr int kFractionBits = Limits::digits - 1;
  const auto bits = [](const R& number) { return std::bit_cast<Bits>(number); };
  const Bits biased = (bits(x) + (bits(R(1)) - bits(R(std::numbers::sqrt2_v<T> / 2)))) >> kFractionBits;
  const R m = std::bit_cast<R>(bits(x) + bits(R(1)) - (biased << kFractionBits));
  constexpr T kWhole = 1 / Limits::epsilon();  // This number's last bit counts 1.
  const R k = std::bit_cast<R>(biased | bits(R(kWhole))) - (kWhole + (Limits::max_exponent - 1));
  const R s = (m - T(1)) / (m + T(1));
  const R s2 = s * s;
  R series;
  if constexpr (sizeof(T) == sizeof(double)) {
    series = psim::kernel::polynomial(
        s2, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19});
  } else {
    series = psim::kernel::polynomial(s2, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9});
  }
  const R regular = k * std::numbers::ln2_v<T> + (series * s2 + T(2)) * s;
  const auto is_regular = x >= R(Limits::min()) && x < R(Limits::infinity());
  if (all(is_regular)) return regular;
  return select(is_regular, regular,
                select(x < R(0), R(Limits::quiet_NaN()), select(x < R(1), R(-Limits::infinity()), x)));
}

// The second term is what rounding took from 1 + x.
template <class T>
PSIM_FN psim::cpu::Pack<T> log1p(const psim::cpu::Pack<T>& x) {
  const psim::cpu::Pack<T> sum = x + T(1);
  return log(sum) + only_if(abs(x) < psim::cpu::Pack<T>(1), (x - (sum - T(1))) / sum);
}

// One division brings the angle within a sixteenth of a turn of an axis or a diagonal.
template <class T>
PSIM_FN psim::cpu::Pack<T> atan2(const psim::cpu::Pack<T>& y, const psim::cpu::Pack<T>& x) {
  using R = psim::cpu::Pack<T>;
  constexpr T kPi = std::numbers::pi_v<T>;
  const R height = abs(y), width = abs(x);
  constexpr T kEdge = std::numbers::sqrt2_v<T> - 1;
  const auto above_level = height > width * kEdge;
  const auto below_upright = !(height * kEdge > width);
  const R above = only_if(below_upright, height) - only_if(above_level, width);
  const R below = only_if(below_upright, width) + only_if(above_level, height);
  const R t = above / (below + std::numeric_limits<T>::min());
  const R t2 = t * t;
  R series;  // The series interpolates (atan(t) / t - 1) / t^2 at Chebyshev's points.
  if constexpr (sizeof(T) == sizeof(double)) {
    series = psim::kernel::polynomial(
        t2, {-0.3333333333333325, 0.19999999999898274, -0.14285714266073962, 0.11111109635062964,
             -0.09090852509603123, 0.07691054298962265, -0.06649604617089785, 0.05736276504305233,
             -0.04483151242111318, 0.022748017702417335});
  } else {
    series = psim::kernel::polynomial(t2, {-0.33333286536, 0.19991233941, -0.14024069721, 0.08520153388});
  }
  const R angle =
      (series * (t2 * t) + t) + (only_if(above_level, R(kPi / 4)) + only_if(!below_upright, R(kPi / 4)));
  return copysign(only_if(x < R(0), R(kPi)) - angle, y);
}

template <class T>
PSIM_FN psim::cpu::Pack<T> asin(const psim::cpu::Pack<T>& x) {
  return atan2(x, sqrt((T(1) - x) * (T(1) + x)));
}

}  // namespace xsimd
