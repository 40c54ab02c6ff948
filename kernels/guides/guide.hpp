#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

template <class R, class T, class Context>
PSIM_FN void fly_to_exit(Ray<R>& ray, const Duct<T>& duct, const Context& context) {
  const R duration = duct.time_to_exit(ray.position.z, ray.velocity.z, context);
  if (context.has_gravity) ray.absorb(!is_finite(duration));  // too slow to climb there
  const Mask<R> leaves = ray.alive() && ray.velocity.z > R(0);
  fly(ray, only_if(leaves, duration), context);
  ray.scatter(leaves);
}

// The linings of a guide.
struct OneCoatingForAll {
  template <class T>
  using Coatings = SameCoating<T>;
};
struct ACoatingForEachPair {
  template <class T>
  using Coatings = TwoCoatings<T>;
};
struct ACoatingForEachWall {
  template <class T>
  using Coatings = FourCoatings<T>;
};
struct ATableForAll {
  template <class T>
  using Coatings = TabulatedCoating<T>;
};

// McStas's guides differ in what scripts and groups can see. Guide counts every ray that reaches its plane
// as scattered, and leaves it at its last reflection. Guide_gravity takes it on to the exit.
enum GuideManner : int { kStopsAtLastWall, kGoesToExit, kNoGuide };

// Instruments let Guide_gravity overlap the window or guide before it, so there a ray that is already past
// the entrance goes on from where it is.
template <class R, class T, class Context>
PSIM_FN void fly_into_duct(Ray<R>& ray, const Duct<T>& duct, GuideManner manner, const Context& context) {
  const R z = ray.position.z;
  if (manner != kGoesToExit || !any(z > R(0))) return fly_to_entrance(ray, context);
  const R depth = only_if(z > R(0) && z < R(duct.length) && ray.velocity.z > R(0), z);
  ray.position.z -= depth;
  fly_to_entrance(ray, context);
  ray.position.z += depth;
}

// Four flat mirrors.
template <class T, class Lining>
struct Guide {
  static constexpr unsigned kTraits = kMasked | kBounces;

  Duct<T> duct;
  GuideManner manner;
  bool tapers;
  T side_cosine, lid_cosine;  // of each wall's angle to the axis
  typename Lining::template Coatings<T> coatings;

  template <class R, class Context>
  PSIM_FN Mask<R> enter(Ray<R>& ray, Context& context) const {
    if (manner == kNoGuide) return Mask<R>(false);
    fly_into_duct(ray, duct, manner, context);
    const Mask<R> inside = abs(ray.position.x) < duct.sides.half_at(ray.position.z) &&
                           abs(ray.position.y) < duct.lids.half_at(ray.position.z);
    ray.scatter(inside || Mask<R>(manner == kStopsAtLastWall));
    ray.absorb(!inside);
    const Mask<R> goes_in = ray.alive() && ray.velocity.z > R(0);
    if (shortcut_if(!goes_in)) return goes_in;
    return goes_in && (is_simple(context) ? duct.parallel_meets_wall(ray)
                                          : duct.meets_wall(motions_of(ray, context), context));
  }

  template <class R, class Context>
  PSIM_FN Mask<R> bounce(Ray<R>& ray, Context& context, const Mask<R>& going) const {
    if (is_simple(context)) {
      const Impact<R> impact = duct.parallel_impact(ray, going);
      fly(ray, impact.time, context);
      const R across = select(impact.upright, ray.velocity.x, ray.velocity.y);
      set_across(ray.velocity, impact, -across);
      return weigh_reflection(ray, coatings, impact, across, Mask<R>(false), context) &&
             duct.parallel_meets_wall(ray);
    }
    const Impact<R> impact = duct.next_impact(motions_of(ray, context), context, going);
    if (shortcut_if(!impact.happens)) return impact.happens;
    fly(ray, impact.time, context);
    const R normal_speed = reflect(ray.velocity, impact);
    return weigh_reflection(ray, coatings, impact, normal_speed, ray.velocity.z <= R(0), context) &&
           duct.meets_wall(motions_of(ray, context), context);
  }

  template <class R, class Context>
  PSIM_FN void leave(Ray<R>& ray, Context& context) const {
    if (manner == kGoesToExit) fly_to_exit(ray, duct, context);
  }

  // Straight lines between parallel walls: the commonest case, at half the cost.
  template <class Context>
  PSIM_FN bool is_simple(const Context& context) const {
    return !context.has_gravity && !tapers;
  }

  // Returns the speed along the wall's normal.
  template <class R>
  PSIM_FN R reflect(Vec3<R>& velocity, const Impact<R>& impact) const {
    const R cosine = select(impact.upright, R(side_cosine), R(lid_cosine));
    const R slope = select(impact.upright, R(duct.sides.slope), R(duct.lids.slope)) * impact.side;
    return reflect_from_wall(velocity, impact, slope, cosine);
  }
};

}  // namespace psim::kernel
