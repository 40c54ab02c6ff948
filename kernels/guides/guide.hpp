#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/guides/coating.hpp"
#include "kernels/guides/duct.hpp"

namespace psim::kernel {

// Weights a ray for a reflection with this speed towards the mirror. One that the reflection has turned
// round would leave by the entrance, and is absorbed.
template <class R, class Coatings>
PSIM_FN void weigh_reflection(Ray<R>& ray, const Coatings& coatings, const Impact<R>& impact,
                              const R& normal_speed) {
  const R q = abs(normal_speed) * Scalar<R>(2 * kWavenumberPerSpeed);
  const R reflectivity = select(impact.happens, coatings.reflectivity(q, impact.upright, impact.side), R(1));
  ray.weight *= reflectivity;
  ray.absorb(impact.happens && (reflectivity <= R(0) || ray.velocity.z <= R(0)));
  ray.scatter(impact.happens);
}

template <class R, class T, class Context>
PSIM_FN void fly_to_exit(Ray<R>& ray, const Duct<T>& duct, const Context& context) {
  const Mask<R> leaves = ray.alive() && ray.velocity.z > R(0);
  fly(ray, select(leaves, duct.time_to_exit(ray.position.z, ray.velocity.z, context), R(0)), context);
  ray.scatter(leaves);
}

// Tags for Guide.
struct OneCoatingForAll {
  template <class T>
  using Coatings = SameCoating<T>;
};
struct ACoatingForEachWall {
  template <class T>
  using Coatings = FourCoatings<T>;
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
    return ray.alive() && ray.velocity.z > R(0) && duct.meets_wall(motions_of(ray, context), context);
  }

  template <class R, class Context>
  PSIM_FN Mask<R> bounce(Ray<R>& ray, Context& context, const Mask<R>& going) const {
    const Impact<R> impact = duct.next_impact(motions_of(ray, context), context, going);
    fly(ray, impact.time, context);
    weigh_reflection(ray, coatings, impact, reflect(ray.velocity, impact));
    return impact.happens && ray.alive() && duct.meets_wall(motions_of(ray, context), context);
  }

  template <class R, class Context>
  PSIM_FN void leave(Ray<R>& ray, Context& context) const {
    if (manner == kGoesToExit) fly_to_exit(ray, duct, context);
  }

  // Returns the speed along the wall's normal.
  template <class R>
  PSIM_FN R reflect(Vec3<R>& velocity, const Impact<R>& impact) const {
    R across = select(impact.upright, velocity.x, velocity.y);
    R normal_speed = across;
    if (tapers) {
      const R cosine = select(impact.upright, R(side_cosine), R(lid_cosine));
      const R slope = select(impact.upright, R(duct.sides.slope), R(duct.lids.slope)) * impact.side;
      normal_speed = (across - slope * velocity.z) * cosine;
      const R kick = normal_speed * cosine * T(2);
      across -= kick;
      velocity.z = select(impact.happens, velocity.z + kick * slope, velocity.z);
    } else {
      across = -across;
    }
    velocity.x = select(impact.happens && impact.upright, across, velocity.x);
    velocity.y = select(impact.happens && !impact.upright, across, velocity.y);
    return normal_speed;
  }
};

}  // namespace psim::kernel
