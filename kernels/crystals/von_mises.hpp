#pragma once

#include "kernels/core/random.hpp"

namespace psim::kernel {

// A candidate for rejection sampling, to be kept with the given probability.
template <class T>
struct ProposedAngle {
  SinCos<T> angle;
  T acceptance;
};

// Towards the density exp(concentration cos(angle)), from two uniform numbers. In the chord
// s = 2 sin(angle / 2) that is a Gaussian over cos(angle / 2), so a narrow peak is hardly ever rejected.
template <class T>
PSIM_FN ProposedAngle<T> propose_von_mises(T concentration, T u, T v) {
  constexpr T kLargestNormal2 = 49;  // `normals` gives none beyond 7
  if (concentration < kLargestNormal2 / 2) {
    const SinCos<T> angle = sincos_turns(u);
    return {angle, exp(concentration * (angle.cos - 1))};
  }
  const T half_width = inverse_sqrt(4 * concentration);
  const T sin_half = normals(u, v)[0] * half_width;
  const T cos_half2 = 1 - sin_half * sin_half;
  return {{2 * sin_half * sqrt(cos_half2), 2 * cos_half2 - 1},
          sqrt((1 - kLargestNormal2 * half_width * half_width) / cos_half2)};
}

}  // namespace psim::kernel
