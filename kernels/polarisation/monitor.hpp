#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/opening.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// Records the spin along an axis, on a rectangle at z = 0. The histogram's rows are wavelengths. Each holds
// either the weighted mean of that spin or, in columns, its distribution.
template <class T>
struct SpinMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kRestores;

  Histogram<T> histogram;
  Rectangle<T> area;
  Vec3<T> axis;
  bool is_mean;
  bool restores;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    ray.restore(Mask<R>(restores));
    const Mask<R> hit = area.contains(ray.position.x, ray.position.y) && ray.alive();
    if (!any(hit)) return;
    context.apply_field(ray);
    const R row = wavelength(ray.velocity);
    const R spin = dot(ray.spin, axis.template as<R>());
    ray.scatter(histogram.add(ray, context, hit, ray.weight, row, spin));
    // A mean takes two more tallies: of a, and of a + w.
    for (int k = 1; is_mean && k <= 2; ++k) {
      const Histogram<T> sums{histogram.tally + k, histogram.rows, histogram.columns};
      sums.add(ray, context, hit, ray.weight * spin, row, spin, k == 2 ? ray.weight : R(0));
    }
  }
};

}  // namespace psim::kernel
