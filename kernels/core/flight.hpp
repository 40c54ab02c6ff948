#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

// A ray that starts this many metres past an entrance counts as being on it. That is as closely as single
// precision places a ray 100 m away.
inline constexpr double kEntranceTolerance = 10e-6;

template <class R, class Context>
PSIM_FN void fly(State<R>& ray, const R& duration, const Context& context) {
  ray.position = ray.position + ray.velocity * duration;
  ray.time += duration;
  ray.free_time += duration;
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
  ray.free_time = select(taken, other.free_time, ray.free_time);
}

// Returns how far back in time a ray may be taken, as 0 or less. The limit is just short of the start of the
// flight, so that rounding cannot let a ray meet again the surface that it has come from.
template <class R>
PSIM_FN R earliest_time(const State<R>& ray) {
  return min(ray.free_time * Scalar<R>(sizeof(Scalar<R>) == 8 ? -1 + 1e-9 : -1 + 1e-6), R(0));
}

// Returns whether a time from now lies ahead of the ray, or within the flight behind it.
template <class R>
PSIM_FN Mask<R> is_within_flight(const State<R>& ray, const R& time) {
  return (time + max(ray.free_time, R(0))) * length(ray.velocity) >= R(-kEntranceTolerance);
}

// Returns when a coordinate reaches zero: negative if it has crossed already, not finite if it never does.
template <class R, class Acceleration, class Context>
PSIM_FN R time_to_zero(const R& place, const R& speed, const Acceleration& acceleration,
                       const Context& context) {
  using T = Scalar<R>;
  if (!context.has_gravity) return -place * one_over(speed);  // Calls can share this reciprocal.
  // Of the two roots, this form gives the one that stays finite as the acceleration vanishes.
  const R sum = speed + copysign(sqrt(speed * speed - place * (acceleration * T(2))), speed);
  const R direct = quotient<R>(place * T(-2), sum);
  // A slow ray that moves away from a level plane falls back on it. It meets a nearly upright plane again
  // only in theory, kilometres below.
  constexpr T kLongestFall = 10;
  const R returning = sum * -one_over(acceleration);
  const Mask<R> falls_back =
      direct < R(0) && abs(place) > R(kEntranceTolerance) && returning > R(0) && returning < R(kLongestFall);
  return select(falls_back, returning, direct);
}

// Returns whether a ray meets a plane from either side, given its distance from it and its time_to_zero.
template <class R>
PSIM_FN Mask<R> meets_plane(const State<R>& ray, const R& place, const R& duration) {
  return (duration >= earliest_time(ray) || abs(place) <= R(kEntranceTolerance)) && is_finite(duration);
}

// Returns whether a ray has gone through a plane in the direction of its axis.
template <class R>
PSIM_FN Mask<R> has_crossed(const R& place, const R& speed, const R& duration) {
  return place > R(0) && speed > R(0) && duration < R(0);
}

// This is meets_plane for a plane that faces the beam. A ray that has crossed it the other way is not taken
// back, so that a detector for backscattering does not count the beam on its way to the crystal.
template <class R>
PSIM_FN Mask<R> reaches_plane(const State<R>& ray, const R& place, const R& speed, const R& duration) {
  const Mask<R> goes_back = speed > R(0) && (duration + ray.free_time) * speed >= R(-kEntranceTolerance);
  return (duration >= R(0) || goes_back || abs(place) <= R(kEntranceTolerance)) && is_finite(duration);
}

// Flies to the plane on which one coordinate is zero. A ray that will not get there is absorbed.
template <class R, class Context>
PSIM_FN void fly_to_plane(Ray<R>& ray, R Vec3<R>::*axis, Scalar<R> acceleration, const Context& context) {
  const R place = ray.position.*axis;
  const R speed = ray.velocity.*axis;
  R duration = time_to_zero(place, speed, acceleration, context);
  R reached(0);
  if (any(!(duration >= R(0) && is_finite(duration)))) {
    const Mask<R> arrives = reaches_plane<R>(ray, place, speed, duration);
    ray.lose(!arrives && has_crossed(place, speed, duration), kPastEntrance);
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
