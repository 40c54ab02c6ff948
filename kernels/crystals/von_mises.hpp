#pragma once

#include "kernels/core/random.hpp"

namespace psim::kernel {

// Rejection sampling keeps this candidate with the probability `acceptance`.
template <class R>
struct ProposedAngle {
  SinCos<R> angle;
  R acceptance;
};

// Proposes an angle for the density exp(concentration cos(angle)), from two uniform numbers. In the chord s =
// 2 sin(angle / 2) that is a Gaussian over cos(angle / 2), so a narrow peak is hardly ever rejected.
template <class R>
PSIM_FN ProposedAngle<R> propose_von_mises(const Mask<R>& wanted, const R& concentration, const R& u,
                                           const R& v) {
  using T = Scalar<R>;
  constexpr T kLargestNormal2 = 49;  // `normals` gives no value beyond 7.
  const R half_width = inverse_sqrt(concentration * T(4));
  const R sin_half = normals(u, v)[0] * half_width;
  const R cos_half2 = T(1) - sin_half * sin_half;
  const ProposedAngle<R> narrow{{sin_half * T(2) * sqrt(cos_half2), cos_half2 * T(2) - T(1)},
                                sqrt((T(1) - half_width * half_width * kLargestNormal2) / cos_half2)};
  const Mask<R> is_wide = wanted && concentration < R(kLargestNormal2 / 2);
  if (!any(is_wide)) return narrow;
  const SinCos<R> angle = sincos_turns(u);
  return {{select(is_wide, angle.sin, narrow.angle.sin), select(is_wide, angle.cos, narrow.angle.cos)},
          select(is_wide, exp(concentration * (angle.cos - T(1))), narrow.acceptance)};
}

}  // namespace psim::kernel
