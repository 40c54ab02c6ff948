#pragma once

#include "kernels/core/modest_exp.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/core/shortcut.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// Returns the momentum transfer, in 1/angstrom, of a reflection with this speed towards the mirror.
template <class R>
PSIM_FN R specular_q(const R& normal_speed) {
  return abs(normal_speed) * Scalar<R>(2 * kWavenumberPerSpeed);
}

// This is the usual empirical curve of a supermirror: flat up to the critical edge, then falling slowly,
// until it is cut off at m times that edge. Its variable is the momentum transfer q, in 1/angstrom.
template <class T>
struct Coating {
  T low_angle;  // This is the reflectivity below the critical edge.
  T critical;
  T slope, curvature;
  T cut_off, sharpness;  // The curve halves at cut_off, and sharpness is 2 over the width of that fall.

  template <class R>
  PSIM_FN R reflectivity(const R& q) const {
    const R excess = q - critical;
    if (shortcut_if(excess <= R(0))) return R(low_angle);
    constexpr int kOpaque = 20;  // A ray is not worth following below exp(-20).
    const R beyond = (q - cut_off) * sharpness;
    const R height =
        only_if(beyond <= R(kOpaque), (R(1) - excess * (slope - excess * curvature)) * low_angle);
    return select(excess > R(0), smooth_step_down<R>(height, min(beyond, R(kOpaque))), R(low_angle));
  }
};

// Chooses one of two coatings for each ray.
template <class R, class A, class B>
PSIM_FN Coating<R> either_coating(const Mask<R>& first, const Coating<A>& a, const Coating<B>& b) {
  return {select(first, R(a.low_angle), R(b.low_angle)), select(first, R(a.critical), R(b.critical)),
          select(first, R(a.slope), R(b.slope)),         select(first, R(a.curvature), R(b.curvature)),
          select(first, R(a.cut_off), R(b.cut_off)),     select(first, R(a.sharpness), R(b.sharpness))};
}

// `side` is positive for the wall at positive x or y.
template <class T>
struct SameCoating {
  static constexpr bool kOppositeWallsAlike = true;

  Coating<T> all;

  template <class R, class Context>
  PSIM_FN R reflectivity(const R& q, const Mask<R>& /*upright*/, const R& /*side*/,
                         const Context& /*context*/) const {
    return all.reflectivity(q);
  }
};

template <class T>
struct TwoCoatings {
  static constexpr bool kOppositeWallsAlike = true;

  Coating<T> sides, lids;

  template <class R, class Context>
  PSIM_FN R reflectivity(const R& q, const Mask<R>& upright, const R& /*side*/,
                         const Context& /*context*/) const {
    return either_coating<R>(upright, sides, lids).reflectivity(q);
  }
};

template <class T>
struct FourCoatings {
  static constexpr bool kOppositeWallsAlike = false;

  Coating<T> left, right, top, bottom;  // These walls are at +x, -x, +y and -y.

  template <class R, class Context>
  PSIM_FN R reflectivity(const R& q, const Mask<R>& upright, const R& side,
                         const Context& /*context*/) const {
    const Mask<R> positive = side > R(0);
    return either_coating<R>(upright, either_coating<R>(positive, left, right),
                             either_coating<R>(positive, top, bottom))
        .reflectivity(q);
  }
};

// A measured reflectivity applies to all walls but those that `otherwise` makes black. An instrument
// parameter may leave the table out.
template <class T>
struct TabulatedCoating {
  static constexpr bool kOppositeWallsAlike = false;

  Curve<T> table;
  FourCoatings<T> otherwise;

  template <class R, class Context>
  PSIM_FN R reflectivity(const R& q, const Mask<R>& upright, const R& side, const Context& context) const {
    if (!table.exists()) return otherwise.reflectivity(q, upright, side, context);
    const Mask<R> is_coated = otherwise.reflectivity(R(0), upright, side, context) > R(0);
    return select(is_coated, min(table.at(q, context), R(1)), R(0));
  }
};

}  // namespace psim::kernel
