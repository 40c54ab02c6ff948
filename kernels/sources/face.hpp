#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// Rays start on an evenly bright rectangle or, if it has a radius, a disc, centred in the plane z = 0.
template <class T>
struct EmittingFace {
  T width, height, radius;
  T depth;  // A source that fills a volume has this depth along z.

  // Draws a point from three uniform numbers.
  template <class R>
  PSIM_FN Vec3<R> point(const R& u, const R& v, const R& w) const {
    const R z = depth > 0 ? (w - T(0.5)) * depth : R(0);
    if (radius == 0) return {(u - T(0.5)) * width, (v - T(0.5)) * height, z};
    const R distance = sqrt(u) * radius;
    const SinCos<R> angle = sincos_turns(v);
    return {distance * angle.cos, distance * angle.sin, z};
  }
};

}  // namespace psim::kernel
