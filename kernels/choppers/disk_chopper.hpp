#pragma once

#include "kernels/choppers/rotor_clock.hpp"
#include "kernels/core/component.hpp"

namespace psim::kernel {

// Models a thin absorbing disc at z = 0 with evenly spaced slits, turning about an axis below the beam.
// Angles and times are counted in cycles: one cycle takes a slit to the place of the next.
template <class T>
struct DiskChopper {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  T axis_depth;         // The axis is this many metres below the origin.
  T hub2, rim2;         // Rays can pass between these squared radii, in m^2.
  T cycles_per_radian;  // This is negative if the disc turns towards -x at the top.
  T half_open;          // This is half the share of a cycle that is open.
  RotorClock<T> clock;  // The phase is 0 when a slit is centred on x = 0.
  T jitter;             // The timing has this standard deviation, in s.

  // The first chopper after a continuous source wastes no ray: it gives each a time at which it passes.
  bool sets_time;
  T delay, period;  // s
  T pulses;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const R height = ray.position.y + axis_depth;
    const R radius2 = square(ray.position.x) + square(height);
    ray.absorb(radius2 < R(hub2) || radius2 > R(rim2));
    const R bearing = atan2(ray.position.x, height) * cycles_per_radian;

    Array<R, 4> random{};
    if (sets_time || jitter > 0) random = ray.uniforms(context);
    const R slip = jitter > 0 ? normals(random[0], random[1])[0] * jitter : R(0);
    if (sets_time) {
      const R cycles = bearing + (random[2] * T(2) - T(1)) * half_open + floor(random[3] * pulses);
      ray.time = cycles * period + slip + delay;
      ray.weight *= 2 * half_open;
    } else {
      ray.absorb(cycles_off(clock.phase_at(ray.time) - slip * clock.rate - bearing) > R(half_open));
    }
    ray.scatter(Mask<R>(true));
  }
};

}  // namespace psim::kernel
