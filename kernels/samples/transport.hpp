// Takes a ray through a sample, with attenuation, forced interaction and multiple scattering. What the
// material does is left to a scattering law, which has
//
//   Rates<T> rates(const Ray<T>& ray) const;
//   T scatter(Ray<T>& ray, Context& context, const Array<T, 3>& uniforms) const;
//
// `scatter` gives the ray its new velocity and spin, or absorbs it, and returns a factor for its weight. It
// may draw more numbers than the three it is given. A law that has a member kStopsAtLastOrder leaves the ray
// where it scattered for the max_order'th time, without attenuation on the way out.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/samples/attenuation.hpp"
#include "kernels/samples/carving.hpp"

namespace psim::kernel {

// An earlier component may have left a ray on this sample's surface, give or take rounding. In metres.
inline constexpr double kSurfaceTolerance = 1e-6;

template <class T, class Body = PlainBody>
struct Transport {
  Shape<T> shape;
  // The share of rays that is made to scatter, or 0 for the natural share. Weights make up for it, except
  // that at 1 no ray is left for the direct beam.
  T forced;
  int max_order;  // scatterings, after which the ray is only attenuated; 0 for no limit
  typename Body::template Carving<T> carving;

  template <class Law, class Context>
  PSIM_FN void trace(const Law& law, Ray<T>& ray, Context& context) const {
    bool stop_at_cavity = false;
    auto path = arrive(ray, context, stop_at_cavity);
    T last_factor = 0;
    for (int order = 0; path.in_material() > 0; ++order) {
      if (order == kMaxBounces) return ray.lose(true, kLoopLimit);
      const Rates<T> rates = law.rates(ray);
      const T duration = path.in_material();
      if ((order > 0 && order == max_order) || rates.scattering == 0) {
        return leave(ray, path, rates.transmission(duration), context);
      }
      const T interacting = rates.interaction(duration);
      const T scattering = interacting * rates.albedo();
      const T chance = forced > 0 ? forced_chance(order, scattering * min(last_factor, T(1))) : interacting;
      const Array<T, 4> u = ray.uniforms(context);
      if (u[0] >= chance) {
        return leave(ray, path, forced > 0 ? rates.transmission(duration) / (1 - chance) : T(1), context);
      }
      const T spent = min(rates.duration_for(interacting * stretched(u[0], chance)), duration);
      fly(ray, path.time_at(spent), context);
      last_factor = law.scatter(ray, context, {{u[1], u[2], u[3]}});
      if (!ray.alive()) return;
      ray.weight *= last_factor * scattering / chance;
      ray.scatter(true);
      if constexpr (requires { Law::kStopsAtLastOrder; }) {
        if (order + 1 == max_order) return;
      }
      path = carving.passage(shape, ray, shape.span_in(shape.outer, ray.position, ray.velocity), T(0),
                             stop_at_cavity, context);
    }
  }

  // The first passage. A ray that has one is moved to where it comes nearest to the centre, and the passage
  // is timed from there: that follows its fall, and keeps a thin wall sharp in single precision.
  template <class R, class Context>
  PSIM_FN auto arrive(Ray<R>& ray, const Context& context, Mask<R>& stop_at_cavity) const {
    const R approach = time_to_approach<R>(ray, context);
    const State<R> near = flown<R>(ray, approach, context);
    const Span<R> whole = shape.span_in(shape.outer, near.position, near.velocity);
    // The distance flown in that time, squared but with its sign, in units of the tolerance.
    const auto in_slacks = [&](const R& time) {
      return time * abs(time) * dot(near.velocity, near.velocity) *
             T(1 / (kSurfaceTolerance * kSurfaceTolerance));
    };
    const Mask<R> from_outside = in_slacks(whole.enter + approach) > R(-1);
    stop_at_cavity = from_outside && Mask<R>(shape.concentric);
    auto path = carving.passage(shape, near, whole, -approach, stop_at_cavity, context);
    if (any(!from_outside)) path = path.kept_if(from_outside || in_slacks(path.end() + approach) >= R(1));
    take_motion(ray, path.in_material() > R(0), near);
    return path;
  }

  // Higher orders are forced less and less, as in McStas. But never less than the share of the weight that
  // they will carry: in a strong scatterer, weights would otherwise grow with every order.
  PSIM_FN T forced_chance(int order, T carried) const { return max(forced / T(4 * order + 1), carried); }

  template <class Path, class Context>
  PSIM_FN static void leave(Ray<T>& ray, const Path& path, T factor, const Context& context) {
    ray.weight *= factor;
    fly(ray, path.end(), context);
  }
};

}  // namespace psim::kernel
