// Takes a ray through a sample, with attenuation, forced interaction and multiple scattering. What the
// material does is left to a scattering law, which has
//
//   Rates<T> rates(const Ray<T>& ray) const;
//   T scatter(Ray<T>& ray, Context& context, const Array<T, 3>& uniforms) const;
//
// `scatter` gives the ray its new velocity and spin, or absorbs it, and returns a factor for its weight. It
// may draw more numbers than the three it is given. A law that can aim its rays, and scatter them more than
// once, also has `bool is_aimed()`, and `unaimed()`, which gives the same law for all directions.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/samples/attenuation.hpp"
#include "kernels/samples/carving.hpp"

namespace psim::kernel {

// An earlier component may have left a ray on this sample's surface, give or take this many metres.
inline constexpr double kSurfaceTolerance = 1e-6;

template <class T, class Body = PlainBody>
struct Transport {
  Shape<T> shape;
  // This share of the rays is made to scatter. It is 0 for the natural share. Weights make up for it, except
  // that at 1 no ray is left for the direct beam.
  T forced;
  int max_order;  // After this many scatterings the ray is only attenuated. A value of 0 sets no limit.
  typename Body::template Carving<T> carving;

  // Absorption lowers the weight in the first orders. After those it ends the ray by chance, since a walk
  // through a thick absorber would otherwise go on long after its weight is gone.
  template <class Law, class Context>
  PSIM_FN void trace(const Law& law, Ray<T>& ray, Context& context, int weighted_orders = 20) const {
    bool stop_at_cavity = false;
    auto path = arrive(ray, context, stop_at_cavity);
    T last_factor = 0;
    bool must_scatter = false;
    for (int order = 0; path.in_material() > 0; ++order) {
      if (order == kMaxBounces) return ray.lose(true, kLoopLimit);
      const Rates<T> rates = law.rates(ray);
      const T duration = path.in_material();
      if ((order > 0 && order == max_order) || rates.scattering == 0) {
        return leave(ray, path, order, rates.transmission(duration), context);
      }
      const T interacting = rates.interaction(duration);
      const T scattering = interacting * rates.albedo();
      T chance = forced > 0 ? forced_chance(order, scattering * min(last_factor, T(1))) : interacting;
      if (must_scatter) chance = 1;
      const Array<T, 4> u = ray.uniforms(context);
      if (u[0] >= chance) {
        const T factor = forced > 0 ? rates.transmission(duration) / (1 - chance) : T(1);
        return leave(ray, path, order, factor, context);
      }
      T depth = stretched(u[0], chance);
      if (order >= weighted_orders && !must_scatter && scattering < chance) {
        if (!(depth < scattering / chance)) return ray.absorb(true);
        depth = stretched(depth, scattering / chance);
        chance = scattering;
      }
      const T spent = min(rates.duration_for(interacting * depth), duration);
      fly(ray, path.time_at(spent), context);
      ray.start_flight();
      ray.weight *= scattering / chance;
      if constexpr (requires { law.unaimed(); }) {
        if (law.is_aimed() && order + 1 != max_order) {
          // A thin sample seldom scatters again, so there the second continuation is seldom drawn.
          const T drawn_share = order < weighted_orders ? min(2 * sqrt(scattering), T(1)) : rates.albedo();
          must_scatter = scatter_or_aim(law, ray, u, drawn_share, stop_at_cavity, path, context);
          if (must_scatter) continue;
          return leave(ray, path, order + 1, T(1), context);
        }
      }
      last_factor = law.scatter(ray, context, {{u[1], u[2], u[3]}});
      if (!ray.alive()) return;
      ray.weight *= last_factor;
      ray.scatter(true);
      path = path_ahead(ray, stop_at_cavity, context);
    }
  }

  // Only a neutron's last scattering may be aimed, since the earlier ones can go anywhere and still end at
  // the target. So this draws two continuations: one that is aimed and leaves, and one in any direction that
  // scatters again. It takes one of them, in proportion to their probabilities, and returns true for the
  // second. The weight then lacks only the probability of that next scattering.
  template <class Law, class Path, class Context>
  PSIM_FN bool scatter_or_aim(const Law& law, Ray<T>& ray, const Array<T, 4>& u, T drawn_share,
                              bool stop_at_cavity, Path& path, Context& context) const {
    const Array<T, 4> more = ray.uniforms(context);
    Ray<T> wandering = ray;
    const T aimed_share = law.scatter(ray, context, {{u[1], u[2], u[3]}});
    T leaving = 0;
    if (ray.alive() && aimed_share > 0) {
      path = path_ahead(ray, stop_at_cavity, context);
      leaving = Law(law).rates(ray).transmission(path.in_material());
    }
    T staying = 0;
    if (more[0] < drawn_share) {
      wandering.stream = ray.stream;
      law.unaimed().scatter(wandering, context, {{more[1], more[2], more[3]}});
      ray.stream = wandering.stream;
      if (wandering.alive()) {
        const Path onward = path_ahead(wandering, stop_at_cavity, context);
        const Rates<T> rates = Law(law).rates(wandering);
        const T again =
            rates.scattering > 0 ? rates.interaction(onward.in_material()) * rates.albedo() : T(0);
        staying = again / drawn_share;
        if (stretched(more[0], drawn_share) * (staying + leaving) < staying) {
          ray = wandering;
          ray.weight *= (staying + leaving) / again;
          ray.scatter(true);
          path = onward;
          return true;
        }
      }
    }
    ray.absorb(leaving == 0);
    ray.weight *= aimed_share * (staying + leaving);
    ray.scatter(true);
    return false;
  }

  template <class R, class Context>
  PSIM_FN auto path_ahead(const Ray<R>& ray, const Mask<R>& stop_at_cavity, const Context& context) const {
    return carving.passage(shape, ray, shape.span_in(shape.outer, ray.position, ray.velocity), R(0),
                           stop_at_cavity, context);
  }

  // Returns the first passage, which may begin behind the ray. A ray that has one is moved to where it comes
  // nearest to the centre, and the passage is timed from there: that follows its fall, and keeps a thin wall
  // sharp in single precision.
  template <class R, class Context>
  PSIM_FN auto arrive(Ray<R>& ray, const Context& context, Mask<R>& stop_at_cavity) const {
    const R approach = time_to_approach<R>(ray, context);
    const State<R> near = flown<R>(ray, approach, context);
    const R earliest = earliest_time<R>(ray) - approach;
    const Span<R> whole = shape.span_in(shape.outer, near.position, near.velocity);
    // Returns the distance flown in that time, squared but with its sign, in units of the tolerance.
    const auto in_slacks = [&](const R& time) {
      return time * abs(time) * dot(near.velocity, near.velocity) *
             T(1 / (kSurfaceTolerance * kSurfaceTolerance));
    };
    const Mask<R> from_outside = in_slacks(whole.enter - earliest) > R(-1);
    stop_at_cavity = from_outside && Mask<R>(shape.concentric);
    auto path = carving.passage(shape, near, whole, earliest, stop_at_cavity, context);
    if (any(!from_outside)) path = path.kept_if(from_outside || in_slacks(path.end() - earliest) >= R(1));
    take_motion(ray, path.in_material() > R(0), near);
    return path;
  }

  // Limits how far back the rays that have met the material can be taken. Those that have crossed it
  // unscattered can go back to where they entered it, but not in a concentric sample.
  template <class R, class Path>
  PSIM_FN void limit_flight(Ray<R>& ray, const Mask<R>& met, const Mask<R>& crossed, const Path& path) const {
    const R inside = only_if(crossed && Mask<R>(!shape.concentric), path.end() - path.time_at(R(0)));
    ray.free_time = select(met, inside, ray.free_time);
  }

  // Higher orders are forced less and less, as in McStas, but never less than the share of the weight that
  // they will carry: in a strong scatterer, weights would otherwise grow with every order.
  PSIM_FN T forced_chance(int order, T carried) const { return max(forced / T(4 * order + 1), carried); }

  template <class Path, class Context>
  PSIM_FN void leave(Ray<T>& ray, const Path& path, int order, T factor, const Context& context) const {
    if (!ray.alive()) return;
    ray.weight *= factor;
    fly(ray, path.end(), context);
    limit_flight(ray, true, order == 0, path);
  }
};

}  // namespace psim::kernel
