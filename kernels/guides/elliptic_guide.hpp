// This guide's two pairs of walls lie on smooth ellipses.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/clearance.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

template <class T>
struct CoatedStretches {
  Pooled<T> ends;  // The stretches end at these z. The list is empty if the coatings do not change.
  Pooled<Coating<T>> coatings;  // Each stretch, and the rest, has a left, right, top and bottom.

  template <class R, class Context>
  PSIM_FN R reflectivity(const R& q, const R& z, const Impact<R>& impact, const Context& context) const {
    const R wall = select(impact.upright, R(0), R(2)) + select(impact.side > R(0), R(0), R(1));
    const auto of_one = [&](T one_q, T one_z, T one_wall) {
      const int stretch = count_up_to(ends.in(context), ends.size, one_z);
      return coatings.in(context)[4 * stretch + int(one_wall)].reflectivity(one_q);
    };
    return lane_by_lane(of_one, q, z, wall);
  }
};

template <class T>
struct EllipticGuide {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kBounces;

  Conic<T> sides, lids;
  T length;
  Vec3<T> gravity;   // This gravity acts inside the guide, whatever the run's is.
  T inverse_radius;  // The ray feels a bend as a centrifugal force along x.
  bool falls;        // Either of those forces acts.
  FourCoatings<T> coatings;
  CoatedStretches<T> stretches;

  template <class R, class Context>
  PSIM_FN Mask<R> enter(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    ray.absorb(!(square(ray.position.x) <= R(sides.constant) && square(ray.position.y) <= R(lids.constant) &&
                 ray.velocity.z > R(0)));
    ray.scatter(Mask<R>(true));
    return ray.alive();
  }

  // Takes one step towards the next wall, or to the exit.
  template <class R, class Context>
  PSIM_FN Mask<R> bounce(Ray<R>& ray, Context& context, const Mask<R>& going) const {
    Vec3<R> pull = gravity.template as<R>();
    pull.x += square(ray.velocity.z) * inverse_radius;
    const Motion<R> along{ray.position.z, ray.velocity.z, pull.z};
    const R to_exit =
        time_to_close(length - along.place, -along.speed, pull.z * T(-0.5), R(kLongestGuideFlight));
    const SafeStep<R> x =
        sides.clearance({ray.position.x, ray.velocity.x, pull.x}, along).step(to_exit, falls);
    const SafeStep<R> y =
        lids.clearance({ray.position.y, ray.velocity.y, pull.y}, along).step(to_exit, falls);
    const Mask<R> upright = x.time < y.time;
    const R time = select(going, min(x.time, y.time), R(0));
    ray.position = ray.position + (ray.velocity + pull * (time * T(0.5))) * time;
    ray.velocity = ray.velocity + pull * time;
    ray.time += time;
    ray.free_time += time;
    ray.absorb(going && !(ray.velocity.z > R(0)));  // The ray is too slow to climb to the exit.

    const Mask<R> leaves = going && time >= to_exit;
    ray.position.z = select(leaves, R(length), ray.position.z);
    ray.scatter(leaves);
    const Mask<R> stays = going && !leaves && ray.alive();
    const Mask<R> touches = stays && ((upright && x.touches) || (!upright && y.touches));
    if (any(touches)) reflect(ray, touches, upright, context);
    return stays && ray.alive();
  }

  template <class R, class Context>
  PSIM_FN void leave(Ray<R>& /*ray*/, Context& /*context*/) const {}

  template <class R, class Context>
  PSIM_FN void reflect(Ray<R>& ray, const Mask<R>& touches, const Mask<R>& upright,
                       const Context& context) const {
    const R z = ray.position.z;
    const R across = select(upright, ray.position.x, ray.position.y);
    const Impact<R> impact{touches, upright, copysign(R(1), across), R(0)};
    const R slope = select(upright, sides.widening(z), lids.widening(z)) / across;
    const R q = specular_q(reflect_from_wall(ray.velocity, impact, slope));
    const R reflectivity = stretches.ends.size > 0 ? stretches.reflectivity(q, z, impact, context)
                                                   : coatings.reflectivity(q, upright, impact.side, context);
    weigh_by_reflectivity(ray, touches, reflectivity, ray.velocity.z <= R(0));
  }
};

}  // namespace psim::kernel
