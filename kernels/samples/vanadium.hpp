#pragma once

#include "kernels/samples/incoherent.hpp"

namespace psim::kernel {

// This incoherent scatterer scatters once, and leaves the ray where that happens.
template <class T>
struct Vanadium {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  Transport<T> transport;  // `forced` may be 0, and then no ray scatters.
  IncoherentLaw<T> law;
  bool has_target;  // Without a target, the law's aim is measured from the ray.
  // As a crude allowance for multiple scattering, what scatters again on the way out is not lost.
  bool keeps_multiples;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    Mask<R> stop_at_cavity(false);
    const Passage<R> path = transport.arrive(ray, context, stop_at_cavity);
    const R duration = path.in_material();
    const Mask<R> meets = ray.alive() && duration > R(0);
    if (!any(meets)) return;
    const Rates<R> rates = law.rates(ray);
    const R chance = only_if(rates.scattering > R(0), R(transport.forced));
    const Array<R, 4> u = ray.uniforms(context, meets);
    const Mask<R> passes = meets && u[0] >= chance;
    if (any(passes)) {
      ray.weight *= select(passes, rates.transmission(duration) / (T(1) - chance), R(1));
      fly(ray, only_if(passes, path.start), context);
      ray.start_flight(passes);
    }
    const Mask<R> scatters = meets && !passes;
    if (!any(scatters)) return;
    const R interacting = rates.interaction(duration);
    const R way_in = min(rates.duration_for(interacting * stretched(u[0], chance)), duration);
    fly(ray, only_if(scatters, path.time_at(way_in)), context);
    ray.start_flight(scatters);
    const R aimed_share = law.scatter_from(has_target ? ray.position : Vec3<R>{R(0), R(0), R(0)}, ray,
                                           scatters, {{u[1], u[2], u[3]}});
    const Shape<T>& shape = transport.shape;
    const Span<R> whole = shape.span_in(shape.outer, ray.position, ray.velocity);
    const R way_out = shape.passage(ray.position, ray.velocity, whole, R(0), Mask<R>(false)).in_material();
    Rates<R> after = law.rates(ray);
    // The yield is the albedo, times the ratio of the speeds, over the chance.
    const R yield = after.scattering / (rates.total() * chance);
    if (keeps_multiples) after.scattering = R(0);
    ray.weight *= select(scatters && ray.alive(),
                         aimed_share * interacting * yield * after.transmission(way_out), R(1));
    ray.scatter(scatters);
  }
};

}  // namespace psim::kernel
