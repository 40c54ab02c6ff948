// Source_gen with tables.
#pragma once

#include "kernels/sources/steady.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// Draws rays as the plain source does, and weights them by whichever tables exist.
template <class T>
struct MeasuredSource {
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  GeneralSource<T> plain;
  Curve<T> flux;  // against the wavelength
  bool flux_is_logarithm;
  Grid<T> horizontal, vertical;  // against the divergence in radians, and the place

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (!plain.is_on) return;
    plain.trace(ray, context);
    const Vec3<R>& velocity = ray.velocity;
    if (flux.exists()) {
      const R value = flux.at(wavelength(velocity), context);
      ray.weight *= flux_is_logarithm ? exp(value) : value;
    }
    if (horizontal.exists())
      ray.weight *= horizontal.at(atan2(velocity.x, velocity.z), ray.position.x, context);
    if (vertical.exists()) ray.weight *= vertical.at(atan2(velocity.y, velocity.z), ray.position.y, context);
  }
};

}  // namespace psim::kernel
