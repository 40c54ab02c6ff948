// Free flight, on a parabola where there is gravity.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

// A ray this little past an entrance is taken back to it: kinked guides overlap by microns. In metres.
inline constexpr double kEntranceTolerance = 10e-6;

template <class R, class Context>
PSIM_FN void fly(State<R>& ray, const R& duration, const Context& context) {
  ray.position = ray.position + ray.velocity * duration;
  ray.time += duration;
  if (context.has_gravity) {
    const Vec3<R> gain = context.gravity.template as<R>() * duration;
    ray.position = ray.position + gain * (duration * Scalar<R>(0.5));
    ray.velocity = ray.velocity + gain;
  }
}

// Where the mask is set, gives a ray the position, velocity and time of another.
template <class R>
PSIM_FN void take_motion(State<R>& ray, const Mask<R>& taken, const State<R>& other) {
  ray.position = blend(taken, other.position, ray.position);
  ray.velocity = blend(taken, other.velocity, ray.velocity);
  ray.time = select(taken, other.time, ray.time);
}

// When a coordinate reaches zero: negative if it has crossed already, not finite if it never does.
template <class R, class Acceleration, class Context>
PSIM_FN R time_to_zero(const R& place, const R& speed, const Acceleration& acceleration,
                       const Context& context) {
  using T = Scalar<R>;
  if (!context.has_gravity) return -place * one_over(speed);  // which the compiler can share between calls
  // Of the two roots, this form gives the one that stays finite as the acceleration vanishes.
  const R sum = speed + copysign(sqrt(speed * speed - place * (acceleration * T(2))), speed);
  const R direct = quotient<R>(place * T(-2), sum);
  // A slow ray that moves away from a level plane falls back on it. A plane that is all but upright it
  // meets again only in theory, kilometres below.
  constexpr T kLongestFall = 10;
  const R returning = sum * -one_over(acceleration);
  const Mask<R> falls_back =
      direct < R(0) && abs(place) > R(kEntranceTolerance) && returning > R(0) && returning < R(kLongestFall);
  return select(falls_back, returning, direct);
}

// Given a ray's distance from a plane, and its time_to_zero.
template <class R>
PSIM_FN Mask<R> reaches_plane(const R& place, const R& duration) {
  return (duration >= R(0) || abs(place) <= R(kEntranceTolerance)) && is_finite(duration);
}

// Flies to the plane on which one coordinate is zero. A ray that will not get there is absorbed.
template <class R, class Context>
PSIM_FN void fly_to_plane(Ray<R>& ray, R Vec3<R>::*axis, Scalar<R> acceleration, const Context& context) {
  const R place = ray.position.*axis;
  const R speed = ray.velocity.*axis;
  R duration = time_to_zero(place, speed, acceleration, context);
  R reached(0);
  if (any(!(duration >= R(0) && is_finite(duration)))) {
    const Mask<R> arrives = reaches_plane(place, duration);
    ray.lose(!arrives && place > R(0) && speed > R(0) && duration < R(0), kPastEntrance);
    ray.absorb(!arrives);
    duration = only_if(arrives, duration);
    reached = select(arrives, R(0), place);
  }
  fly(ray, duration, context);
  ray.position.*axis = reached;
}

// Flies to z = 0, where most components begin.
template <class R, class Context>
PSIM_FN void fly_to_entrance(Ray<R>& ray, const Context& context) {
  fly_to_plane(ray, &Vec3<R>::z, context.gravity.z, context);
}

}  // namespace psim::kernel
