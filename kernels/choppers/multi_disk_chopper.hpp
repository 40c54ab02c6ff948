#pragma once

#include "kernels/choppers/rotor_clock.hpp"
#include "kernels/core/component.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

template <class T>
struct DiskWindow {
  T centre, half_width;  // turns
  // Only the first chopper, which sets the time, uses the members below.
  T first_share;  // This share of the rays goes to the windows before this one.
  T weight;
  T time;  // The window is centred on the beam at this time, in s.
};

// Models a thin absorbing disc at z = 0 with windows of any widths and places, which reach down to its axis.
template <class T>
struct MultiDiskChopper {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  T axis_height;  // m
  T rim2;         // m^2
  bool absorbs_beyond_rim;
  Pooled<DiskWindow<T>> windows;
  RotorClock<T> clock;
  T jitter;  // The timing has this standard deviation, in s.

  // The first chopper after a continuous source wastes no ray: it gives each a time at which it passes.
  bool sets_time;
  T period;        // The period is in s, and has the sign of the rate.
  T extra_turns;   // This many turns before and after the central one also get rays.
  T turn_spacing;  // Those turns are this many turns apart.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const T upright = axis_height > 0 ? T(-1) : T(1);
    const R x = ray.position.x * upright;
    const R y = (ray.position.y - axis_height) * upright;
    const Mask<R> beyond = x * x + y * y > R(rim2);
    if (absorbs_beyond_rim) ray.absorb(beyond);
    const R bearing = atan2(x, y) * T(0.5 / kPi);

    R slip(0);
    if (jitter > 0) {
      const Array<R, 4> random = ray.uniforms(context);
      slip = normals(random[0], random[1])[0] * jitter;
    }
    if (sets_time) {
      set_time(ray, !beyond, slip - bearing * period, context);
      return ray.scatter(beyond);
    }
    const R phase = clock.phase_at(ray.time) - slip * clock.rate + bearing;
    Mask<R> passes = beyond;
    for (int i = 0; i < windows.size; ++i) {
      const DiskWindow<T>& window = windows.in(context)[i];
      passes = passes || cycles_off(phase - window.centre) < R(window.half_width);
    }
    ray.absorb(!passes);
    ray.scatter(passes);
  }

  template <class R, class Context>
  PSIM_FN void set_time(Ray<R>& ray, const Mask<R>& chopped, const R& shift, Context& context) const {
    const Array<R, 4> random = ray.uniforms(context);
    const R across = (random[1] * T(2) - T(1)) * period;
    R time(0);
    R weight(0);
    for (int i = 0; i < windows.size; ++i) {
      const DiskWindow<T>& window = windows.in(context)[i];
      const Mask<R> reached = random[0] >= R(window.first_share);
      time = select(reached, across * window.half_width + window.time, time);
      weight = select(reached, R(window.weight), weight);
    }
    const R turns = (floor(random[2] * (2 * extra_turns + 1)) - extra_turns) * turn_spacing;
    ray.time = select(chopped, time + shift + copysign(floor(abs(turns)), turns) * period, ray.time);
    ray.weight *= select(chopped, weight, R(1));
  }
};

}  // namespace psim::kernel
