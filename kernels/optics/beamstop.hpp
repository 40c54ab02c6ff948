#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// A beamstop is a perfect absorber at z = 0. A ray that misses it, or starts beyond it, is left as it was.
template <class T>
struct Beamstop {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kRestores;

  Opening<T> outline;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const R duration = time_to_zero(ray.position.z, ray.velocity.z, context.gravity.z, context);
    const Mask<R> arrives = reaches_plane<R>(ray, ray.position.z, ray.velocity.z, duration);
    fly(ray, select(arrives, duration, R(0)), context);
    const Mask<R> hit = arrives && outline.contains(ray.position.x, ray.position.y);
    ray.scatter(hit);  // In a group, a beamstop takes the rays that it stops.
    ray.absorb(hit);
    ray.restore(!hit);
  }
};

}  // namespace psim::kernel
