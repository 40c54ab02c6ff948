// Every flat-walled guide is a rectangular duct from z = 0 that may taper.
#pragma once

#include "kernels/core/flight.hpp"

namespace psim::kernel {

// Describes a ray's motion in one coordinate.
template <class R>
struct Motion {
  R place, speed, acceleration;
};

template <class R, class Context>
PSIM_FN Array<Motion<R>, 3> motions_of(const State<R>& ray, const Context& context) {
  return {{{ray.position.x, ray.velocity.x, R(context.gravity.x)},
           {ray.position.y, ray.velocity.y, R(context.gravity.y)},
           {ray.position.z, ray.velocity.z, R(context.gravity.z)}}};
}

// Says which wall of a pair a ray meets before the exit, if any.
template <class R>
struct WallAhead {
  Mask<R> hits;
  R side;  // The side is +1 or -1.
};

// Holds a time that is not yet divided out, since only the nearer of two walls needs the division.
template <class R>
struct Quotient {
  R above, below;
};

// Two opposite walls lie at plus and minus (half + slope z).
template <class T>
struct Walls {
  T half, slope, half_at_exit;

  template <class R>
  PSIM_FN R half_at(const R& z) const {
    return half + slope * z;
  }

  // Returns the distance to one wall, and the speed and acceleration towards it.
  template <class R>
  PSIM_FN Motion<R> towards(const R& side, const Motion<R>& across, const Motion<R>& along) const {
    return {half + slope * along.place - side * across.place, side * across.speed - slope * along.speed,
            side * across.acceleration - slope * along.acceleration};
  }

  // The duct is convex, so a straight path that ends inside the exit has touched nothing. Both sides of the
  // comparison are multiplied by the forward speed.
  template <class R>
  PSIM_FN WallAhead<R> on_line(const Motion<R>& across, const Motion<R>& along, const R& distance) const {
    const R at_exit = across.place * along.speed + across.speed * distance;
    return {abs(at_exit) > along.speed * half_at_exit, copysign(R(1), at_exit)};
  }

  // A parabola may also graze a wall and fall back inside. That comes before any crossing of the other.
  template <class R>
  PSIM_FN WallAhead<R> on_parabola(const Motion<R>& across, const Motion<R>& along, const R& duration) const {
    const R at_exit = across.place + (across.speed + across.acceleration * duration * T(0.5)) * duration;
    const R rising = copysign(R(1), -across.acceleration);
    const Motion<R> gap = towards(rising, across, along);
    const Mask<R> grazes = gap.speed > R(0) && gap.speed + gap.acceleration * duration < R(0) &&
                           gap.speed * gap.speed + gap.acceleration * gap.place * T(2) > R(0);
    return {grazes || abs(at_exit) > R(half_at_exit), select(grazes, rising, copysign(R(1), at_exit))};
  }

  // The denominator is not positive if the ray never arrives.
  template <class R>
  PSIM_FN Quotient<R> time_to(const R& side, const Motion<R>& across, const Motion<R>& along,
                              bool falls) const {
    const Motion<R> gap = towards(side, across, along);
    if (!falls) return {gap.place, gap.speed};
    const R distance = max(gap.place, R(0));
    const R arriving = sqrt(max(gap.speed * gap.speed + gap.acceleration * distance * T(2), R(0)));
    // Each form of the one root avoids cancellation on its side. The second is a hop along the floor.
    const Mask<R> closing = gap.speed > R(0);
    return {select(closing, distance * T(2), arriving - gap.speed),
            select(closing, arriving + gap.speed, gap.acceleration)};
  }
};

// Returns -1 to the power of a whole number.
template <class R>
PSIM_FN R sign_after_flips(const R& flips) {
  const R half = flips * Scalar<R>(0.5);
  return R(1) - (half - floor(half)) * Scalar<R>(4);
}

// Reflections fold up a straight flight between parallel walls, and leave its speed across them alone.
template <class R>
struct FoldedFlight {
  R place, speed;  // Both are taken at the end of the flight.
  R reflections;
  R since_wall;  // This is the way across since the last wall, or else from the wall behind the start.
};

template <class R>
PSIM_FN FoldedFlight<R> fold_flight(const R& place, const R& speed, const R& duration, Scalar<R> half,
                                    Scalar<R> per_width, const Mask<R>& may_reflect) {
  using T = Scalar<R>;
  const R unfolded = place + speed * duration;
  const R folds = only_if(may_reflect, floor(unfolded * per_width + T(0.5)));
  const R within = unfolded - folds * (2 * half);
  const R flip = sign_after_flips(folds);
  return {within * flip, speed * flip, abs(folds), half + within * copysign(R(1), speed)};
}

template <class R>
struct Impact {
  Mask<R> happens;
  Mask<R> upright;  // The impact is on a wall across x.
  R side;
  R time;  // The time is 0 unless the impact happens.
};

template <class T>
struct Duct {
  Walls<T> sides, lids;  // The sides lie across x, and the lids across y.
  T length;

  template <class R, class Context>
  PSIM_FN R time_to_exit(const R& z, const R& speed, const Context& context) const {
    return time_to_zero(z - length, speed, context.gravity.z, context);
  }

  template <class R, class Context>
  PSIM_FN Array<WallAhead<R>, 2> walls_ahead(const Array<Motion<R>, 3>& ray, const Context& context) const {
    if (context.has_gravity) {
      const R duration = time_to_exit(ray[2].place, ray[2].speed, context);
      return {{sides.on_parabola(ray[0], ray[2], duration), lids.on_parabola(ray[1], ray[2], duration)}};
    }
    const R distance = length - ray[2].place;
    return {{sides.on_line(ray[0], ray[2], distance), lids.on_line(ray[1], ray[2], distance)}};
  }

  template <class R, class Context>
  PSIM_FN Mask<R> meets_wall(const Array<Motion<R>, 3>& ray, const Context& context) const {
    const auto ahead = walls_ahead(ray, context);
    return ahead[0].hits || ahead[1].hits;
  }

  // The rays must meet a wall. One that rounding has left just outside, on its way in, has no impact.
  template <class R, class Context>
  PSIM_FN Impact<R> next_impact(const Array<Motion<R>, 3>& ray, const Context& context,
                                const Mask<R>& going) const {
    const auto ahead = walls_ahead(ray, context);
    const Quotient<R> x = sides.time_to(ahead[0].side, ray[0], ray[2], context.has_gravity);
    const Quotient<R> y = lids.time_to(ahead[1].side, ray[1], ray[2], context.has_gravity);
    const Mask<R> hits_side = ahead[0].hits && x.below > R(0);
    const Mask<R> hits_lid = ahead[1].hits && y.below > R(0);
    const Mask<R> upright = hits_side && (!hits_lid || x.above * y.below < y.above * x.below);
    const Mask<R> happens = going && (hits_side || hits_lid);
    const R time = quotient<R>(select(upright, x.above, y.above), select(upright, x.below, y.below));
    return {happens, upright, select(upright, ahead[0].side, ahead[1].side), only_if(happens, time)};
  }
};

}  // namespace psim::kernel
