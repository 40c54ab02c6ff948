#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/opening.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// This rectangle at z = 0 records brilliance, both averaged over time and at each time within the pulse.
template <class T>
struct BrillianceMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kRestores;

  Rectangle<T> area;
  Histogram<T> mean;     // Its axis is wavelength.
  Histogram<T> instant;  // Its axes are time and wavelength.
  T mean_per_weight, instant_per_weight;
  bool restores;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const Mask<R> hit = area.contains(ray.position.x, ray.position.y);
    if (any(hit)) {
      const R lambda = wavelength(ray.velocity);
      const Mask<R> inside =
          instant.add(ray, context, hit, ray.weight * instant_per_weight, ray.time, lambda);
      mean.add(ray, context, inside, ray.weight * mean_per_weight, lambda);
    }
    ray.restore(Mask<R>(restores));
  }
};

}  // namespace psim::kernel
