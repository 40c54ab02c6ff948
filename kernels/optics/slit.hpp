#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// A slit is an opening in an endless, perfectly absorbing sheet at z = 0.
template <class T>
struct Slit {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Opening<T> opening;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const Mask<R> passes = opening.contains(ray.position.x, ray.position.y);
    ray.absorb(!passes);
    ray.scatter(passes);  // In a group, a slit takes the rays that pass it.
  }
};

}  // namespace psim::kernel
