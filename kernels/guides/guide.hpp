#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

template <class R, class T, class Context>
PSIM_FN void fly_to_exit(Ray<R>& ray, const Duct<T>& duct, const Context& context) {
  const R duration = duct.time_to_exit(ray.position.z, ray.velocity.z, context);
  if (context.has_gravity) ray.absorb(!is_finite(duration));  // The ray is too slow to climb there.
  const Mask<R> leaves = ray.alive() && ray.velocity.z > R(0);
  fly(ray, only_if(leaves, duration), context);
  ray.scatter(leaves);
}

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
enum GuideVariant : int { kStopsAtLastWall, kGoesToExit, kNoGuide };

// Instruments let Guide_gravity overlap the window or guide before it, so there a ray that cannot be taken
// back to the entrance goes on from where it is.
template <class R, class T, class Context>
PSIM_FN void fly_into_duct(Ray<R>& ray, const Duct<T>& duct, GuideVariant manner, const Context& context) {
  const R z = ray.position.z;
  if (manner != kGoesToExit || !any(z > R(0))) return fly_to_entrance(ray, context);
  const R depth = only_if(
      z > ray.free_time * ray.velocity.z && z > R(0) && z < R(duct.length) && ray.velocity.z > R(0), z);
  ray.position.z -= depth;
  fly_to_entrance(ray, context);
  ray.position.z += depth;
}

// This guide has four flat mirrors.
template <class T, class Lining>
struct Guide {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kBounces;
  enum Note : int { kOnSides, kOnLids };  // These count the reflections that have yet to be weighed.

  Duct<T> duct;
  GuideVariant manner;
  bool tapers;
  T per_width, per_height;    // These are the inverse sizes of the entrance, in 1/m.
  T side_cosine, lid_cosine;  // These are the cosines of the walls' angles to the axis.
  typename Lining::template Coatings<T> coatings;

  template <class R, class Context>
  PSIM_FN Mask<R> enter(Ray<R>& ray, Context& context) const {
    if (manner == kNoGuide) return Mask<R>(false);
    fly_into_duct(ray, duct, manner, context);
    const R half_width = duct.sides.half_at(ray.position.z), half_height = duct.lids.half_at(ray.position.z);
    const Mask<R> inside = abs(ray.position.x) < half_width && abs(ray.position.y) < half_height;
    ray.scatter(inside || Mask<R>(manner == kStopsAtLastWall));
    ray.absorb(!inside);
    const Mask<R> goes_in = ray.alive() && ray.velocity.z > R(0);
    if (shortcut_if(!goes_in)) return goes_in;
    if (!is_simple(context)) return goes_in && duct.meets_wall(motions_of(ray, context), context);
    fly_folded(ray, context, goes_in);
    return ray.outputs[kOnSides] + ray.outputs[kOnLids] > R(0);
  }

  template <class R, class Context>
  PSIM_FN Mask<R> bounce(Ray<R>& ray, Context& context, const Mask<R>& going) const {
    if (is_simple(context)) return weigh_folds(ray, context, going);
    const Impact<R> impact = duct.next_impact(motions_of(ray, context), context, going);
    if (shortcut_if(!impact.happens)) return impact.happens;
    fly(ray, impact.time, context);
    const R normal_speed = reflect(ray.velocity, impact);
    return weigh_reflection(ray, coatings, impact, normal_speed, ray.velocity.z <= R(0), context) &&
           duct.meets_wall(motions_of(ray, context), context);
  }

  template <class R, class Context>
  PSIM_FN void leave(Ray<R>& ray, Context& context) const {
    if (manner != kGoesToExit) return;
    if (!is_simple(context)) return fly_to_exit(ray, duct, context);
    ray.scatter(ray.velocity.z > R(0));
  }

  // The commonest case, straight lines between parallel walls, has a closed form.
  template <class Context>
  PSIM_FN bool is_simple(const Context& context) const {
    return !context.has_gravity && !tapers;
  }

  // Takes a ray to where the guide leaves it, and notes its reflections.
  template <class R, class Context>
  PSIM_FN void fly_folded(Ray<R>& ray, const Context& context, const Mask<R>& flies) const {
    const R duration = only_if(flies, duct.time_to_exit(ray.position.z, ray.velocity.z, context));
    const Vec3<R> v = ray.velocity;
    const FoldedFlight<R> x = fold_flight(ray.position.x, v.x, duration, duct.sides.half, per_width, flies);
    const FoldedFlight<R> y = fold_flight(ray.position.y, v.y, duration, duct.lids.half, per_height, flies);
    const Mask<R> reflects = x.reflections + y.reflections > R(0);
    R since_wall = duration;
    if (any(reflects)) {
      const R across = max(abs(v.x), R(T(1e-12))), up = max(abs(v.y), R(T(1e-12)));
      const R time = quotient<R>(min(x.since_wall * up, y.since_wall * across), across * up);
      since_wall = select(reflects, min(time, duration), duration);
    }
    const R unflown = manner == kStopsAtLastWall ? since_wall : R(0);
    ray.velocity = {x.speed, y.speed, v.z};
    ray.position = {x.place - x.speed * unflown, y.place - y.speed * unflown,
                    ray.position.z + v.z * (duration - unflown)};
    ray.time += duration - unflown;
    ray.free_time = only_if(!reflects, ray.free_time) + (since_wall - unflown);
    ray.outputs[kOnSides] = x.reflections;
    ray.outputs[kOnLids] = y.reflections;
  }

  // Weighs one pair of walls' reflections, or the earliest if the two differ. Says which rays have more.
  template <class R, class Context>
  PSIM_FN Mask<R> weigh_folds(Ray<R>& ray, const Context& context, const Mask<R>& going) const {
    const Mask<R> upright = ray.outputs[kOnSides] > R(0);
    const R speed = select(upright, ray.velocity.x, ray.velocity.y);
    const R left = select(upright, ray.outputs[kOnSides], ray.outputs[kOnLids]);
    const R reflectivity =
        coatings.reflectivity(specular_q(speed), upright, speed * sign_after_flips(left), context);
    if constexpr (decltype(coatings)::kOppositeWallsAlike) {
      ray.outputs[kOnSides] = R(0);
      weigh_reflections(ray, only_if(going, left), reflectivity);
      return going && upright && ray.outputs[kOnLids] > R(0);
    } else {
      ray.outputs[kOnSides] -= only_if(upright, R(1));
      ray.outputs[kOnLids] -= only_if(!upright, R(1));
      const R free_time = ray.free_time;  // The flight since the last wall is already known.
      const Mask<R> reflected = weigh_by_reflectivity(ray, going, reflectivity, Mask<R>(false));
      ray.free_time = free_time;
      return reflected && ray.outputs[kOnSides] + ray.outputs[kOnLids] > R(0);
    }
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
