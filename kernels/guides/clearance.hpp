// This file finds when a parabola meets a curved wall. That is a root of a quartic, which a ray approaches in
// steps that cannot pass it. Each step triples the digits, and on a straight line the first is exact.
#pragma once

#include "kernels/guides/duct.hpp"

namespace psim::kernel {

// No ray flies this many seconds inside a guide.
inline constexpr double kLongestGuideFlight = 1e4;

// Returns when value + rate t + bend t^2 first falls to zero, or `limit` if that is sooner. A value that
// rounding has left below zero counts as zero.
template <class R>
PSIM_FN R time_to_close(const R& value, const R& rate, const R& bend, const R& limit) {
  using T = Scalar<R>;
  const R gap = max(value, R(0));
  const R discriminant = rate * rate - gap * bend * T(4);
  const R sum = sqrt(max(discriminant, R(0))) + abs(rate);
  const Mask<R> closing = rate < R(0);
  const R above = select(closing, gap * T(2), sum);
  const R below = select(closing, sum, bend * T(-2));
  return select(discriminant >= R(0) && above < below * limit, above / below, limit);
}

template <class R>
struct SafeStep {
  R time;
  Mask<R> touches;  // The step ends on the wall.
};

// A clearance is a polynomial in the time of flight that is positive on the ray's side of a wall.
template <class R>
struct Clearance {
  R value, rate, bend, cubic, quartic;

  // Steps no further than `limit`. Unless the ray `falls`, the last two terms are zero.
  PSIM_FN SafeStep<R> step(const R& limit, bool falls) const {
    const R guess = time_to_close(value, rate, bend, limit);
    if (!falls) return {guess, guess < limit};
    // Up to that guess, the last two terms add at least this to `bend`.
    const R least = min(guess * (cubic + min(quartic, R(0)) * guess), R(0));
    const R time = time_to_close(value, rate, bend + least, guess);
    const R left = time * time * (time * (cubic + quartic * time) - least);
    // This is in m^2, and means a nanometre or less, or in single precision what rounding allows.
    constexpr Scalar<R> kContact = sizeof(Scalar<R>) == 8 ? 1e-11 : 1e-9;
    return {time, time < limit && left < R(kContact)};
  }
};

// Two opposite walls lie on an ellipse, a parabola or straight lines: the square of their distance from the
// axis is a polynomial in z.
template <class T>
struct Conic {
  T constant, linear, quadratic;

  template <class R>
  PSIM_FN R squared_half(const R& z) const {
    return (z * quadratic + linear) * z + constant;
  }

  // Returns half the derivative of squared_half.
  template <class R>
  PSIM_FN R widening(const R& z) const {
    return z * quadratic + linear / 2;
  }

  template <class R>
  PSIM_FN Clearance<R> clearance(const Motion<R>& across, const Motion<R>& along) const {
    const R growth = widening(along.place);
    return {squared_half(along.place) - square(across.place),
            (growth * along.speed - across.place * across.speed) * T(2),
            square(along.speed) * quadratic - square(across.speed) + growth * along.acceleration -
                across.place * across.acceleration,
            along.speed * along.acceleration * quadratic - across.speed * across.acceleration,
            (square(along.acceleration) * quadratic - square(across.acceleration)) * T(0.25)};
  }
};

}  // namespace psim::kernel
