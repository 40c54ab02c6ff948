#pragma once

#include "kernels/sources/steady.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// This is Source_gen with tables. It draws rays as the plain source does, and weights them by any tables.
template <class T>
struct MeasuredSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  GeneralSource<T> plain;
  Curve<T> flux;  // The flux is a function of the wavelength.
  bool flux_is_logarithm;
  Grid<T> horizontal, vertical;  // These are functions of the divergence in radians, and of the place.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (!plain.is_on) return;
    plain.trace(ray, context);
    if (flux.exists()) {
      const R value = flux.at(wavelength(ray.velocity), context);
      ray.weight *= flux_is_logarithm ? exp(value) : value;
    }
    ray.weight *= phase_space_factor(ray.position, ray.velocity, context);
  }

  template <class R, class Context>
  PSIM_FN R phase_space_factor(const Vec3<R>& position, const Vec3<R>& heading,
                               const Context& context) const {
    R factor(1);
    if (horizontal.exists()) factor *= horizontal.at(atan2(heading.x, heading.z), position.x, context);
    if (vertical.exists()) factor *= vertical.at(atan2(heading.y, heading.z), position.y, context);
    return factor;
  }
};

}  // namespace psim::kernel
