// A rotor is a drum that turns about the y axis, with a slot through it along its own z. Seen from the drum,
// a ray's path through the slot is a parabola, to within the square of the angle that it turns meanwhile.
#pragma once

#include "kernels/choppers/rotor_clock.hpp"
#include "kernels/core/component.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

// Gives a coordinate across the slot, as s goes from 0 to 1 along the slot.
template <class R>
struct SlotPath {
  using T = Scalar<R>;
  R start, linear, quadratic;

  // Makes the path from its values at the ends, and from how much its slope changes between them.
  PSIM_FN static SlotPath through(const R& first, const R& last, const R& bend) {
    return {first, last - first - bend * T(0.5), bend * T(0.5)};
  }

  PSIM_FN R at(const R& s) const { return start + s * (linear + s * quadratic); }
  PSIM_FN SlotPath mirrored() const { return {-start, -linear, -quadratic}; }

  PSIM_FN R highest(T from = 0, T to = 1) const {
    const R peak = select(quadratic < R(0), linear / quadratic * T(-0.5), R(from));
    return max(max(at(R(from)), at(R(to))), at(min(max(peak, R(from)), R(to))));
  }

  PSIM_FN Mask<R> stays_between(const R& low, const R& high) const {
    return highest() < high && mirrored().highest() < -low;
  }

  // Returns the first s at which one ray's path rises through a level above its start, or 1 or more if none.
  PSIM_FN T reaches(T level) const {
    const T gap = level - start;
    const T root2 = linear * linear + 4 * quadratic * gap;
    if (linear > 0) return root2 > 0 ? 2 * gap / (linear + sqrt(root2)) : T(1);
    return quadratic > 0 ? (sqrt(root2) - linear) / (2 * quadratic) : T(1);
  }
};

// Holds a ray's horizontal position and velocity in the drum's frame.
template <class R>
struct RotorView {
  R x, z, vx, vz;
  SinCos<R> angle;
};

template <class R>
struct SlotEnd {
  R time;  // The time is counted from now.
  RotorView<R> view;
  Mask<R> found;
};

template <class R>
struct SlotCrossing {
  SlotEnd<R> in, out;
  Mask<R> happens;  // The ray crosses the slot wholly within the drum.

  PSIM_FN R duration() const { return out.time - in.time; }
};

template <class T>
struct Rotor {
  RotorClock<T> clock;  // The phase is in turns, which take z towards -x.
  T radius, bottom, top;
  T half_length;  // This is half the length of the slot.

  template <class R>
  struct Arrival {
    Mask<R> hit;
    R duration;  // The ray stays in the drum this long.
  };

  // Takes the rays that meet the drum to its side. Those that would pass its top or bottom are absorbed.
  template <class R, class Context>
  PSIM_FN Arrival<R> arrive(Ray<R>& ray, const Context& context) const {
    const Span<R> span =
        span_in_flight<R>(ray, context, [&](const Vec3<R>& position, const Vec3<R>& velocity) {
          return span_in_tube(position, velocity, R(radius));
        });
    const R first = flown<R>(ray, span.enter, context).position.y;
    const R last = flown<R>(ray, span.leave, context).position.y;
    const Mask<R> hit = span.hit() && min(first, last) < R(top) && max(first, last) > R(bottom);
    ray.lose(hit && !is_within_flight<R>(ray, span.enter), kPastEntrance);
    ray.absorb(hit && (max(first, last) >= R(top) || min(first, last) <= R(bottom)));
    fly(ray, select(hit, span.enter, R(0)), context);
    return {hit, select(hit, span.leave - span.enter, R(0))};
  }

  template <class R>
  PSIM_FN RotorView<R> view(const State<R>& ray, const R& turns) const {
    const SinCos<R> angle = sincos_turns(turns);
    const R x = ray.position.x * angle.cos + ray.position.z * angle.sin;
    const R z = ray.position.z * angle.cos - ray.position.x * angle.sin;
    return {x, z, ray.velocity.x * angle.cos + ray.velocity.z * angle.sin + z * angular_speed(),
            ray.velocity.z * angle.cos - ray.velocity.x * angle.sin - x * angular_speed(), angle};
  }

  // In all that follows, `turns` is the drum's phase at the ray's time.
  template <class R, class Context>
  PSIM_FN RotorView<R> view_after(const State<R>& ray, const R& turns, const R& time,
                                  const Context& context) const {
    return view(flown(ray, time, context), turns + time * clock.rate);
  }

  // Finds where the ray passes the slot's end at this z, by one Newton step from a guess of the time.
  template <class R, class Context>
  PSIM_FN SlotEnd<R> end_at(const State<R>& ray, const R& turns, const R& z, const R& guess,
                            const Context& context) const {
    RotorView<R> seen = view_after(ray, turns, guess, context);
    const Mask<R> found = abs(z - seen.z) < R(half_length * T(0.5));
    const R step = (z - seen.z) / seen.vz;
    seen.x += seen.vx * step;
    seen.z = z;
    seen.vx += seen.vz * step * (2 * angular_speed());
    return {guess + step, seen, found};
  }

  // The ray must have just arrived at the drum, and will stay in it for `duration`.
  template <class R, class Context>
  PSIM_FN SlotCrossing<R> cross_slot(const State<R>& ray, const R& turns, const R& duration,
                                     const Context& context) const {
    const R halfway = duration * T(0.5);
    const RotorView<R> middle = view_after(ray, turns, halfway, context);
    const R ahead = copysign(R(half_length), middle.vz);
    const R slowness = T(1) / middle.vz;
    const SlotEnd<R> in = end_at(ray, turns, -ahead, halfway - (ahead + middle.z) * slowness, context);
    const SlotEnd<R> out = end_at(ray, turns, ahead, halfway + (ahead - middle.z) * slowness, context);
    return {in, out, in.found && out.found && in.time >= R(0) && in.time < out.time && out.time <= duration};
  }

  PSIM_FN T angular_speed() const { return clock.rate * T(2 * kPi); }
};

}  // namespace psim::kernel
