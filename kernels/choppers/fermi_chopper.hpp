// These choppers are drums with a pack of blades, or a plain slot, through them.
#pragma once

#include "kernels/choppers/rotor.hpp"
#include "kernels/guides/coating.hpp"

namespace psim::kernel {

// The blades are upright circular arcs. A place among them is measured in x, from the arc through x = -shift.
template <class T>
struct BladePack {
  T curvature;  // The curvature, in 1/m, is positive if the ends bend towards +x.
  T shift;
  T low, high;     // The pack's sides are at these places.
  T pitch, blade;  // A blade of thickness `blade` begins at each multiple of the pitch.

  template <class R>
  struct Channel {
    R low, high;
  };

  template <class R>
  PSIM_FN R bow(const R& z) const {
    return z * z * curvature / (T(1) + sqrt(T(1) - square(z * curvature)));
  }

  template <class R>
  PSIM_FN R slope(const R& z) const {
    return z * curvature * inverse_sqrt(T(1) - square(z * curvature));
  }

  template <class R>
  PSIM_FN R place(const RotorView<R>& view) const {
    return view.x - bow(view.z) + shift;
  }

  template <class R>
  PSIM_FN R drift(const RotorView<R>& view) const {
    return view.vx - slope(view.z) * view.vz;
  }

  template <class R>
  PSIM_FN SlotPath<R> path(const SlotCrossing<R>& crossing) const {
    return SlotPath<R>::through(place(crossing.in.view), place(crossing.out.view),
                                (drift(crossing.out.view) - drift(crossing.in.view)) * crossing.duration());
  }

  // Returns the walls on either side of a place. A place in a blade, or beside the pack, lies outside them.
  template <class R>
  PSIM_FN Channel<R> channel_at(const R& across) const {
    const R below = floor(across / pitch) * pitch;
    return {max(below + blade, R(low)), min(below + pitch, R(high))};
  }

  template <class R>
  PSIM_FN Mask<R> clears(const SlotCrossing<R>& crossing) const {
    const SlotPath<R> way = path(crossing);
    const Channel<R> channel = channel_at(way.start);
    return crossing.happens && way.stays_between(channel.low, channel.high);
  }
};

// This struct and the next say what the blades of a FermiChopper do to a ray that has arrived at the drum.
// `pass` returns the time by which it has advanced the ray.
template <class T>
struct AbsorbingBlades {
  static constexpr unsigned kTraits = kMasked;

  BladePack<T> pack;

  template <class R, class Context>
  PSIM_FN R pass(Ray<R>& ray, const Mask<R>& hit, const Rotor<T>& /*rotor*/, const R& /*turns*/,
                 const SlotCrossing<R>& crossing, const Context& /*context*/) const {
    ray.absorb(hit && !pack.clears(crossing));
    return R(0);
  }
};

// These blades mirror the ray's velocity relative to the moving blade.
template <class T>
struct MirrorBlades {
  static constexpr unsigned kTraits = 0;

  BladePack<T> pack;
  Coating<T> coating;

  template <class Context>
  PSIM_FN T pass(Ray<T>& ray, bool /*hit*/, const Rotor<T>& rotor, T turns, const SlotCrossing<T>& crossing,
                 const Context& context) const {
    SlotPath<T> way = pack.path(crossing);
    const auto channel = pack.channel_at(way.start);
    ray.absorb(!(crossing.happens && way.start >= channel.low && way.start <= channel.high));
    T elapsed = crossing.in.time;
    T remaining = crossing.duration();
    fly(ray, elapsed, context);
    for (int bounces = 0; bounces < kMaxBounces && ray.alive(); ++bounces) {
      const T to_high = way.reaches(channel.high);
      const T to_low = way.mirrored().reaches(-channel.low);
      const T step = min(min(to_high, to_low), T(1)) * remaining;
      fly(ray, step, context);
      elapsed += step;
      if (!(min(to_high, to_low) < 1)) return elapsed;

      const T now = turns + elapsed * rotor.clock.rate;
      const RotorView<T> view =
          reflect(ray, rotor.template view<T>(ray, now), to_high < to_low ? T(1) : T(-1));
      const T end = crossing.out.view.z;
      const SlotEnd<T> out = rotor.template end_at<T>(ray, now, end, (end - view.z) / view.vz, context);
      remaining = max(out.time, T(0));
      way = {to_high < to_low ? channel.high : channel.low, pack.drift(view) * remaining,
             (pack.drift(out.view) - pack.drift(view)) * remaining / 2};
    }
    ray.lose(true, kLoopLimit);
    return elapsed;
  }

  // Reflects the ray at the wall on the given side, +1 or -1, and returns the view afterwards.
  PSIM_FN RotorView<T> reflect(Ray<T>& ray, RotorView<T> view, T side) const {
    const T slope = pack.slope(view.z);
    const T normal_x = inverse_sqrt(1 + slope * slope);
    const T normal_z = -slope * normal_x;
    const T approach = pack.drift(view) * normal_x;
    const T kick = -approach - side * abs(approach);
    view.vx += kick * normal_x;
    view.vz += kick * normal_z;
    ray.velocity.x += kick * (normal_x * view.angle.cos - normal_z * view.angle.sin);
    ray.velocity.z += kick * (normal_x * view.angle.sin + normal_z * view.angle.cos);
    ray.start_flight();
    const T share = coating.reflectivity(specular_q(approach));
    ray.absorb(!(share > 0));
    ray.weight *= share;
    ray.scatter(true);
    return view;
  }
};

struct WithAbsorbingBlades {
  template <class T>
  using Part = AbsorbingBlades<T>;
};
struct WithMirrorBlades {
  template <class T>
  using Part = MirrorBlades<T>;
};

// The slot is as wide as its pack of blades. Rays that miss the drum pass; the others are left where they
// come out of it.
template <class T, class Kind>
struct FermiChopper {
  static constexpr const char* kHeader = __FILE__;
  using Blades = typename Kind::template Part<T>;
  static constexpr unsigned kTraits = Blades::kTraits;

  Rotor<T> rotor;
  Blades blades;
  T efficiency;
  T frame;  // Unless this is 0, times are folded into one interval of so many seconds about 0.

  // To find its phase, the chopper gives the arrival times to a pilot run, and is meanwhile always open.
  int survey;  // This is the id of that survey, and is negative afterwards.
  T lead;      // Each ray goes on this many metres after the clock's zero, until the slot lies along z.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (frame != 0) ray.time -= floor(ray.time / frame + T(0.5)) * frame;
    const auto arrival = rotor.arrive(ray, context);
    const Mask<R> hit = arrival.hit && ray.alive();
    ray.scatter(hit);
    R turns = rotor.clock.phase_at(ray.time);
    if (survey >= 0) {
      context.observe(survey, hit, ray.time, ray.weight);
      turns = R(0);
    }
    if (lead != 0) turns -= inverse_sqrt(dot(ray.velocity, ray.velocity)) * (lead * rotor.clock.rate);
    ray.absorb(hit && !is_in_slot(ray, turns));
    if (!any(hit && ray.alive())) return;

    ray.scatter(hit);
    const SlotCrossing<R> crossing = rotor.template cross_slot<R>(ray, turns, arrival.duration, context);
    const R elapsed = blades.pass(ray, hit, rotor, turns, crossing, context);
    const R rest = select(hit, span_in_tube(ray.position, ray.velocity, R(rotor.radius)).leave, R(0));
    fly(ray, rest, context);
    ray.absorb(hit && !is_in_slot(ray, turns + (elapsed + rest) * rotor.clock.rate));
    ray.weight *= select(hit, R(efficiency), R(1));
    ray.scatter(hit);
  }

  template <class R>
  PSIM_FN Mask<R> is_in_slot(const Ray<R>& ray, const R& turns) const {
    return abs(rotor.template view<R>(ray, turns).x) < R(blades.pack.high);
  }
};

// This slot is narrowest in the middle, and widens in straight lines to both ends.
template <class T>
struct WaistedSlot {
  T half_waist, flare;  // The half-width is half_waist in the middle, and `flare` more at the ends, in m.

  template <class R>
  PSIM_FN Mask<R> clears(const SlotCrossing<R>& crossing) const {
    const SlotPath<R> way =
        SlotPath<R>::through(crossing.in.view.x, crossing.out.view.x,
                             (crossing.out.view.vx - crossing.in.view.vx) * crossing.duration());
    return crossing.happens && max(reach(way), reach(way.mirrored())) < R(half_waist);
  }

  // Returns the furthest that the path gets towards +x, with the flare taken off.
  template <class R>
  PSIM_FN R reach(const SlotPath<R>& way) const {
    const SlotPath<R> first{way.start - flare, way.linear + 2 * flare, way.quadratic};
    const SlotPath<R> second{way.start + flare, way.linear - 2 * flare, way.quadratic};
    return max(first.highest(0, T(0.5)), second.highest(T(0.5), 1));
  }
};

struct WithBladePack {
  template <class T>
  using Part = BladePack<T>;
};
struct WithWaistedSlot {
  template <class T>
  using Part = WaistedSlot<T>;
};

// This drum, in an absorbing housing, only passes or absorbs a ray, and leaves it where it enters the drum.
template <class T, class Kind>
struct SlottedDrum {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Rotor<T> rotor;
  typename Kind::template Part<T> slot;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const auto arrival = rotor.arrive(ray, context);
    ray.absorb(!arrival.hit);
    const R turns = rotor.clock.phase_at(ray.time);
    ray.absorb(!slot.clears(rotor.template cross_slot<R>(ray, turns, arrival.duration, context)));
  }
};

}  // namespace psim::kernel
