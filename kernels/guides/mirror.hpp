// A flat plate in the plane z = 0 that reflects on both faces. Rays that miss it are left as they were.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

template <class T>
struct FlatMirror {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  T centre_x, centre_y, half_width, half_height;
  Curve<T> table;  // The table, if it exists, replaces the coating.
  Coating<T> coating;
  bool transmits;  // The mirror transmits what it does not reflect.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const R duration = time_to_zero(ray.position.z, ray.velocity.z, context.gravity.z, context);
    State<R> there = ray;
    fly(there, duration, context);
    const Mask<R> hits = ray.alive() && duration >= earliest_time<R>(ray) &&
                         abs(there.position.x - centre_x) <= R(half_width) &&
                         abs(there.position.y - centre_y) <= R(half_height);
    if (!any(hits)) return;
    fly(ray, select(hits, duration, R(0)), context);
    ray.position.z = select(hits, R(0), ray.position.z);
    const R q = specular_q(ray.velocity.z);
    const R reflectivity = table.exists() ? min(table.at(q, context), R(1)) : coating.reflectivity(q);
    Mask<R> reflected = hits;
    if (transmits) {
      reflected = hits && ray.uniforms(context, hits)[0] < reflectivity;
      ray.scatter(hits);
    } else {
      weigh_by_reflectivity(ray, hits, reflectivity, Mask<R>(false));
    }
    ray.velocity.z = select(reflected, -ray.velocity.z, ray.velocity.z);
    ray.start_flight(reflected);
  }
};

}  // namespace psim::kernel
