#pragma once

#include "kernels/samples/incoherent.hpp"

namespace psim::kernel {

// An incoherent scatterer that scatters once, and leaves the ray where that happens.
template <class T>
struct Vanadium {
  Transport<T> transport;  // `forced` may be 0, and then no ray scatters
  IncoherentLaw<T> law;
  bool has_target;  // otherwise the law's target is counted from the ray
  // A crude allowance for multiple scattering: what scatters again on the way out is not lost.
  bool keeps_multiples;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    bool stop_at_cavity = false;
    const Passage<T> path = transport.arrive(ray, context, stop_at_cavity);
    const T duration = path.in_material();
    if (!(duration > 0)) return;
    const Rates<T> rates = law.rates(ray);
    const T chance = rates.scattering > 0 ? transport.forced : T(0);
    const Array<T, 4> u = ray.uniforms(context);
    if (u[0] >= chance) {
      ray.weight *= rates.transmission(duration) / (1 - chance);
      return fly(ray, path.start, context);
    }
    const T interacting = rates.interaction(duration);
    fly(ray, path.time_at(min(rates.duration_for(interacting * stretched(u[0], chance)), duration)), context);
    const Vec3<T> place = ray.position;
    if (!has_target) ray.position = {0, 0, 0};
    const T aimed_share = law.scatter(ray, context, {{u[1], u[2], u[3]}});
    ray.position = place;
    if (!ray.alive()) return;
    const Shape<T>& shape = transport.shape;
    const Span<T> whole = shape.span_in(shape.outer, place, ray.velocity);
    const T way_out = shape.passage(place, ray.velocity, whole, 0, false).in_material();
    Rates<T> after = law.rates(ray);
    const T speed_ratio = after.scattering / rates.scattering;
    if (keeps_multiples) after.scattering = 0;
    ray.weight *=
        aimed_share * interacting * rates.albedo() / chance * speed_ratio * after.transmission(way_out);
    ray.scatter(true);
  }
};

}  // namespace psim::kernel
