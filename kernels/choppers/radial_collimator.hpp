// These collimators have upright blades that point at the y axis. Angles run from z towards x.
#pragma once

#include "kernels/choppers/rotor_clock.hpp"
#include "kernels/core/component.hpp"
#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

template <class T>
struct CollimatorRim {
  T radius, half_height;

  template <class R, class Context>
  PSIM_FN Span<R> span(const State<R>& ray, const Context& context) const {
    return span_in_flight(ray, context, [&](const Vec3<R>& position, const Vec3<R>& velocity) {
      return span_in_cylinder(position, velocity, R(radius), R(half_height));
    });
  }

  // Returns whether a point of the cylinder is on its side, and not on the top or bottom.
  template <class R>
  PSIM_FN Mask<R> is_on_side(const Vec3<R>& position) const {
    return abs(position.y) < R(half_height * T(0.99999));
  }
};

// The ring is the space between two cylinders.
template <class T>
struct CollimatorRing {
  CollimatorRim<T> inner, outer;
  bool inward;  // Rays cross the ring towards the axis.
  T middle;     // Angles are measured within half a turn of this one, in radians.

  template <class R>
  PSIM_FN R angle_at(const Vec3<R>& position) const {
    return angle_about(middle, atan2(position.x, position.z), T(2 * kPi));
  }

  template <class R>
  struct Crossing {
    Mask<R> happens;
    R before, within;  // These times are in s, and are 0 if the ray does not cross.
  };

  // Absorbs the rays whose line misses either cylinder.
  template <class R, class Context>
  PSIM_FN Crossing<R> crossing(Ray<R>& ray, const Context& context) const {
    const Span<R> small = inner.template span<R>(ray, context);
    const Span<R> large = outer.template span<R>(ray, context);
    ray.absorb(!(small.hit() && large.hit()));
    const R enter = inward ? large.enter : small.leave;
    const R leave = inward ? small.enter : large.leave;
    // Where the two have the same top, a ray through it must not cross the ring by rounding.
    const Mask<R> happens = enter > earliest_time<R>(ray) && leave - enter > abs(enter) * T(1e-5);
    return {happens, select(happens, enter, R(0)), select(happens, leave - enter, R(0))};
  }
};

// The blades have no thickness and cover a range of angles, perhaps in packs with walls between them. Rays
// outside that range pass, but none gets in from the side.
template <class T>
struct RadialCollimator {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  CollimatorRing<T> ring;
  T first_angle, last_angle;
  T slits_per_radian;  // A value of 0 switches the collimator off.
  T packs_per_radian;
  T half_wall;    // This is half a wall between packs, as a share of their spacing.
  T oscillation;  // The collimator swings this many radians from one end to the other.
  T transmission;
  T aspect;  // If this is not 0, a triangular transmission replaces the blades, ending at slope 1 / aspect.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (slits_per_radian == 0) return;
    const auto crossing = ring.crossing(ray, context);
    R swing(0);
    if (oscillation != 0) swing = (ray.uniforms(context)[0] - T(0.5)) * oscillation;

    fly(ray, crossing.before, context);
    const R entry = ring.angle_at(ray.position) + swing;
    const Mask<R> enters = crossing.happens && covers(entry);
    ray.scatter(enters);
    ray.absorb(enters && cycles_off((entry - first_angle) * packs_per_radian) < R(half_wall));

    fly(ray, crossing.within, context);
    const R exit = ring.angle_at(ray.position) + swing;
    const Mask<R> leaves = crossing.happens && covers(exit);
    R share(1);
    if (aspect > 0) {
      share -= abs(slope_to_radius(ray.position, ray.velocity)) * aspect;
    } else {
      share = select(floor(entry * slits_per_radian) == floor(exit * slits_per_radian), share, R(0));
    }
    ray.absorb(leaves && (!enters || share <= R(0)));
    if (ring.inward) ray.absorb(crossing.happens && !leaves);
    ray.weight *= select(leaves, share * transmission, R(1));
    ray.scatter(leaves);
  }

  template <class R>
  PSIM_FN Mask<R> covers(const R& angle) const {
    return angle >= R(first_angle) && angle <= R(last_angle);
  }

  template <class R>
  PSIM_FN static R slope_to_radius(const Vec3<R>& position, const Vec3<R>& velocity) {
    return cross(position, velocity).y / (position.x * velocity.x + position.z * velocity.z);
  }
};

// Models foils of a given thickness, in a ring that absorbs at all other angles.
template <class T>
struct FoilCollimator {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  CollimatorRing<T> ring;
  T first_angle;
  T channels, channels_per_radian;
  T half_entrance, half_exit;  // These are half the open share of a channel at each end.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const auto crossing = ring.crossing(ray, context);
    fly(ray, crossing.before, context);
    const R entry = channel_at(ray.position);
    const R middle = floor(entry) + T(0.5);
    ray.absorb(crossing.happens &&
               !(entry >= R(0) && entry < R(channels) && abs(entry - middle) <= R(half_entrance) &&
                 ring.inner.is_on_side(ray.position)));
    ray.scatter(crossing.happens);
    fly(ray, crossing.within, context);
    ray.scatter(crossing.happens);
    ray.absorb(crossing.happens && !(abs(channel_at(ray.position) - middle) <= R(half_exit) &&
                                     ring.outer.is_on_side(ray.position)));
  }

  template <class R>
  PSIM_FN R channel_at(const Vec3<R>& position) const {
    return (ring.angle_at(position) - first_angle) * channels_per_radian;
  }
};

}  // namespace psim::kernel
