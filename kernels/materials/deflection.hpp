#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// A deflection is the outcome of a scattering in an isotropic material, but for its azimuth.
template <class T>
struct Deflection {
  T speed;            // This is the final speed, in m/s.
  T sin_theta;        // Theta is half of the scattering angle.
  bool found = true;  // This is false if no draw was accepted within kMostTrials.
};

// A trial is accepted more often than not, so only a faulty table can need this many.
inline constexpr int kMostTrials = 1000;

// Takes the square of the sine, which rounding may have put beyond its range.
template <class T>
PSIM_FN Deflection<T> deflection_by(T speed, T sin2_theta) {
  return {speed, sqrt(min(max(sin2_theta, T(0)), T(1)))};
}

}  // namespace psim::kernel
