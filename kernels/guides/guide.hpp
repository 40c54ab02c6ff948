#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/guides/coating.hpp"
#include "kernels/guides/duct.hpp"

namespace psim::kernel {

// Weights a live ray for a reflection with this speed towards the mirror, and says whether it goes on. One
// that the reflection has `turned` would leave by the entrance, and is absorbed.
template <class R, class Coatings, class Context>
PSIM_FN Mask<R> weigh_reflection(Ray<R>& ray, const Coatings& coatings, const Impact<R>& impact,
                                 const R& normal_speed, const Mask<R>& turned, const Context& context) {
  const R q = abs(normal_speed) * Scalar<R>(2 * kWavenumberPerSpeed);
  const R reflectivity = coatings.reflectivity(q, impact.upright, impact.side, context);
  const Mask<R> reflected = impact.happens && reflectivity > R(0) && !turned;
  ray.fate = select(impact.happens && !reflected, Count<R>(kAbsorbed), ray.fate);
  if (shortcut_if(!reflected)) return reflected;
  ray.weight *= select(reflected, reflectivity, R(1));
  ray.scattered += select(reflected, Count<R>(1), Count<R>(0));
  return reflected;
}

template <class R, class T, class Context>
PSIM_FN void fly_to_exit(Ray<R>& ray, const Duct<T>& duct, const Context& context) {
  const R duration = duct.time_to_exit(ray.position.z, ray.velocity.z, context);
  if (context.has_gravity) ray.absorb(!is_finite(duration));  // too slow to climb there
  const Mask<R> leaves = ray.alive() && ray.velocity.z > R(0);
  fly(ray, select(leaves, duration, R(0)), context);
  ray.scatter(leaves);
}

// The linings of a guide.
struct OneCoatingForAll {
  template <class T>
  using Coatings = SameCoating<T>;
};
struct ACoatingForEachWall {
  template <class T>
  using Coatings = FourCoatings<T>;
};
struct ATableForAll {
  template <class T>
  using Coatings = TabulatedCoating<T>;
};

// Four flat mirrors.
template <class T, class Lining>
struct Guide {
  static constexpr unsigned kTraits = kMasked | kBounces;

  // McStas's two guides differ in what scripts and groups can see. Guide counts every ray that reaches its
  // plane as scattered, and leaves it at its last reflection. Guide_gravity takes it on to the exit.
  enum Manner : int { kStopsAtLastWall, kGoesToExit, kAbsent };

  Duct<T> duct;
  int manner;
  bool tapers;
  T side_cosine, lid_cosine;  // of each wall's angle to the axis
  typename Lining::template Coatings<T> coatings;

  template <class R, class Context>
  PSIM_FN Mask<R> enter(Ray<R>& ray, Context& context) const {
    if (manner == kAbsent) return Mask<R>(false);
    fly_to_entrance(ray, context);
    const Mask<R> inside =
        abs(ray.position.x) < R(duct.sides.half) && abs(ray.position.y) < R(duct.lids.half);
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
    const R across = select(impact.upright, velocity.x, velocity.y);
    const R cosine = select(impact.upright, R(side_cosine), R(lid_cosine));
    const R slope = select(impact.upright, R(duct.sides.slope), R(duct.lids.slope)) * impact.side;
    const R normal_speed = (across - slope * velocity.z) * cosine;
    const R kick = normal_speed * cosine * T(2);
    set_across(velocity, impact, across - kick);
    velocity.z = select(impact.happens, velocity.z + kick * slope, velocity.z);
    return normal_speed;
  }

  template <class R>
  static PSIM_FN void set_across(Vec3<R>& velocity, const Impact<R>& impact, const R& across) {
    velocity.x = select(impact.happens && impact.upright, across, velocity.x);
    velocity.y = select(impact.happens && !impact.upright, across, velocity.y);
  }
};

}  // namespace psim::kernel
