// This guide has cylindrical sides, a flat top and bottom, and one or more channels.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/arc.hpp"
#include "kernels/guides/clearance.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

// Holds the frame at the end of a bend towards -x.
template <class T>
struct BendExit {
  Vec3<T> origin;
  Rotation<T> axes;
};

template <class T>
struct CurvedGuide {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  T half_width, half_height;
  T radius, angle;  // These are the radius of the outermost wall, and the angle of the whole bend.
  T pitch, channel_width;
  T outer_side;  // This is the sign of x at the outer wall. The rest of the code is written for +1.
  BendExit<T> exit;
  Coating<T> outer, inner, lids;
  // Bender hands a ray on as if the guide had been straight, and counts one scattering. Guide_curved leaves
  // it at its last reflection, and counts each.
  bool is_straightened;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    mirror(ray);
    // This is the outer wall of the ray's channel.
    const R wall = half_width - floor((half_width - ray.position.x) / pitch) * pitch;
    ray.absorb(!(abs(ray.position.x) < R(half_width) && abs(ray.position.y) < R(half_height) &&
                 ray.position.x < wall && wall - ray.position.x < R(channel_width) && ray.velocity.z > R(0)));
    if (!any(ray.alive())) return mirror(ray);
    const Surroundings<T> here{context.key,
                               context.has_gravity,
                               {context.gravity.x * outer_side, context.gravity.y, context.gravity.z},
                               context.numbers,
                               context.integers};
    const Count<R> before = ray.scattered;
    ray.scatter(Mask<R>(true));
    // Both leave the ray at the exit, in its frame, and return the time since the last reflection.
    const R since_reflection = context.has_gravity ? fall_through(ray, wall, here) : fly_through(ray, wall);
    ray.free_time = since_reflection;
    if (is_straightened) {
      ray.position.z = R(radius * angle);
      ray.scattered = before;
      ray.scatter(Mask<R>(true));
    } else {
      ray.position = exit.axes.inverse()(ray.position) + exit.origin.template as<R>();
      ray.velocity = exit.axes.inverse()(ray.velocity);
      fly(ray, -since_reflection, here);
    }
    mirror(ray);
  }

  template <class R>
  PSIM_FN void mirror(Ray<R>& ray) const {
    ray.position.x *= outer_side;
    ray.velocity.x *= outer_side;
  }

  // Without gravity, all reflections on one wall are alike, and need only be counted.
  template <class R>
  PSIM_FN R fly_through(Ray<R>& ray, const R& wall) const {
    const ArcPassage<R> arc = pass_arc(OnArc<R>{wall - ray.position.x, ray.velocity.x, ray.velocity.z},
                                       wall + (radius - half_width), channel_width, angle);
    const R rising = ray.velocity.y;
    const FoldedFlight<R> up =
        fold_flight(ray.position.y, rising, arc.duration, half_height, T(0.5) / half_height, ray.alive());
    ray.position = {wall - arc.exit.depth, up.place, R(0)};
    ray.velocity = {arc.exit.outwards, up.speed, arc.exit.forwards};
    ray.time += arc.duration;
    reflect_often(ray, outer, arc.outer_speed, arc.outer_reflections);
    reflect_often(ray, inner, arc.inner_speed, arc.inner_reflections);
    reflect_often(ray, lids, rising, up.reflections);
    return min(arc.since_reflection,
               select(up.reflections > R(0), up.since_wall / abs(rising), arc.duration));
  }

  template <class R>
  static PSIM_FN void reflect_often(Ray<R>& ray, const Coating<T>& coating, const R& normal_speed,
                                    const R& times) {
    const Mask<R> happens = ray.alive() && times > R(0);
    if (any(happens))
      weigh_reflections(ray, only_if(happens, times), coating.reflectivity(specular_q(normal_speed)));
  }

  // With gravity, which may pull in any direction, the ray is followed reflection by reflection.
  template <class R>
  PSIM_FN R fall_through(Ray<R>& ray, const R& wall, const Surroundings<T>& here) const {
    const R wall_radius = wall + (radius - half_width);
    const Vec3<R> pull = here.gravity.template as<R>();
    const Vec3<R> onwards = exit.axes.z.template as<R>();
    R since_reflection(0);
    Mask<R> going = ray.alive();
    for (int steps = 0; steps < kMaxBounces && any(going); ++steps) {
      const Vec3<R> v = ray.velocity;
      const R to_exit = time_to_close(dot(exit.origin.template as<R>() - ray.position, onwards),
                                      -dot(v, onwards), dot(pull, onwards) * T(-0.5), R(kLongestGuideFlight));
      const R to_top = time_to_close(half_height - ray.position.y, -v.y, pull.y * T(-0.5), to_exit);
      const R to_lid = time_to_close(half_height + ray.position.y, v.y, pull.y * T(0.5), to_top);
      const Array<Clearance<R>, 2> sides = clearances(ray, wall, wall_radius, pull);
      const SafeStep<R> out = sides[0].step(to_lid, true);
      const SafeStep<R> in = sides[1].step(out.time, true);
      const R time = select(going, in.time, R(0));
      fly(ray, time, here);

      const Mask<R> inside = in.time < out.time;
      const Mask<R> on_side = going && (in.touches || (!inside && out.touches));
      const Mask<R> on_lid = going && time >= to_lid && to_lid < to_exit;
      const Vec3<R> radial = normalized(Vec3<R>{ray.position.x - wall + wall_radius, R(0), ray.position.z});
      const Vec3<R> normal = blend(on_side, radial, Vec3<R>{R(0), R(1), R(0)});
      const R normal_speed = select(on_side || on_lid, dot(ray.velocity, normal), R(0));
      ray.velocity = ray.velocity - normal * (normal_speed * T(2));
      const Coating<R> coating = either_coating<R>(on_side, either_coating<R>(inside, inner, outer), lids);
      weigh_by_reflectivity(ray, on_side || on_lid, coating.reflectivity(specular_q(normal_speed)),
                            Mask<R>(false));
      // This ray has fallen back.
      ray.absorb(going && !(radial.x * ray.velocity.z > radial.z * ray.velocity.x));
      since_reflection = select(on_side || on_lid, R(0), since_reflection + time);
      going = going && time < to_exit && ray.alive();
    }
    ray.lose(going, kLoopLimit);
    ray.position = exit.axes(ray.position - exit.origin.template as<R>());
    ray.velocity = exit.axes(ray.velocity);
    return since_reflection;
  }

  // The outer and inner clearances are differences of squared radii, scaled to 2 x width x gap.
  template <class R>
  PSIM_FN Array<Clearance<R>, 2> clearances(const State<R>& ray, const R& wall, const R& wall_radius,
                                            const Vec3<R>& pull) const {
    const R x = ray.position.x - wall;
    const Vec3<R> r{x + wall_radius, R(0), ray.position.z};
    const Vec3<R> v{ray.velocity.x, R(0), ray.velocity.z};
    const Vec3<R> g{pull.x, R(0), pull.z};
    const R scale(channel_width / radius);
    const Clearance<R> out{(x * (x + wall_radius * T(2)) + square(r.z)) * -scale, dot(r, v) * scale * T(-2),
                           (dot(v, v) + dot(r, g)) * -scale, dot(v, g) * -scale,
                           dot(g, g) * scale * T(-0.25)};
    const R ring = (wall_radius * T(2) - channel_width) * channel_width * scale;
    return {{out, {ring - out.value, -out.rate, -out.bend, -out.cubic, -out.quartic}}};
  }
};

}  // namespace psim::kernel
