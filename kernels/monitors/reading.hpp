// A reading is a number that Monitor_nD takes from a ray, and is chosen at run time.
#pragma once

#include "kernels/monitors/fixed.hpp"
#include "kernels/monitors/quantity.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// A photon's wave vector is measured as its velocity, times its wavenumber.
enum class Origin : unsigned char { kState, kUserVariable, kRayNumber, kWaveVector };

// McStas gives this as the logarithm of a number that has none.
inline constexpr double kLogOfNothing = -100;

template <class T>
struct Reading {
  T factor;
  UserCell user;
  Origin origin;
  Quantity quantity;
  bool absolute, logarithmic;  // These apply in this order. The logarithm is to base 10.

  // `seen` is the ray's state as the monitor detects it. A pack has no ray number.
  template <class R, class Context>
  PSIM_FN R of(const Ray<R>& ray, const State<R>& seen, Context& context) const {
    R carried(0);
    if (origin == Origin::kUserVariable) carried = context.uservar(ray, user);
    if constexpr (sizeof(R) == sizeof(T)) {
      if (origin == Origin::kRayNumber) carried = T(ray.stream.source);
    }
    return evaluate<R>(*this, seen, carried);
  }

 private:
  // One copy serves all monitors. A single ray is passed as a value, so that the caller's stays in registers.
  template <class R>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static PSIM_OUTLINED R evaluate(Reading reading,
                                  Either<sizeof(R) == sizeof(T), State<R>, const State<R>&> seen, R carried) {
    constexpr double kLog10OfE = 0.43429448190325182765;
    const bool is_carried = reading.origin == Origin::kUserVariable || reading.origin == Origin::kRayNumber;
    R value = (is_carried ? carried : measure(reading.quantity, seen)) * reading.factor;
    if (reading.origin == Origin::kWaveVector) value *= seen.wavenumber;
    if (reading.absolute) value = abs(value);
    return reading.logarithmic ? select(value <= R(0), R(kLogOfNothing), log(value) * T(kLog10OfE)) : value;
  }
};

}  // namespace psim::kernel
