#pragma once

#include "kernels/geometry/approach.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// Returns whether the ray has yet to leave the solid, or has left it on its present flight.
template <class R>
PSIM_FN Mask<R> lies_on_flight(const Span<R>& span, const State<R>& ray) {
  return span.hit() && is_within_flight(ray, span.leave);
}

inline constexpr int kNoPolygon = -1;

template <class R>
struct SurfaceHit {
  Mask<R> hit;
  R detected, transmitted;   // These are shares of the weight.
  int polygon = kNoPolygon;  // This is set only by a mesh whose polygons are pixels.
};

// This surface is a rectangle or disc at z = 0, or else is wherever the ray is.
template <class T>
struct FlatSurface {
  Opening<T> area;
  bool in_place;

  // Takes the ray to the plane. One that does not get there is left alone, unless an overlap has put it
  // behind the area.
  template <class R, class Context>
  PSIM_FN SurfaceHit<R> meet(Ray<R>& ray, const Context& context) const {
    if (in_place) return {Mask<R>(true), R(1), R(1)};
    const R place = ray.position.z;
    const R duration = time_to_zero(place, ray.velocity.z, context.gravity.z, context);
    const Mask<R> arrives = reaches_plane<R>(ray, place, ray.velocity.z, duration);
    if (any(!arrives)) {
      const Vec3<R> crossing = flown<R>(ray, duration, context).position;
      ray.lose(
          !arrives && has_crossed(place, ray.velocity.z, duration) && area.contains(crossing.x, crossing.y),
          kPastEntrance);
    }
    fly(ray, select(arrives, duration, R(0)), context);
    ray.position.z = select(arrives, R(0), place);
    return {arrives && area.contains(ray.position.x, ray.position.y), R(1), R(1)};
  }
};

enum class Solid : unsigned char { kSphere, kCylinder, kBanana, kBox };

// This is the surface of a solid about the origin. A banana is a cylinder along y without its lids, and a
// sphere loses its caps if it is less high than wide.
template <class T>
struct SolidSurface {
  Vec3<T> half_size;  // For a round solid, x is the radius.
  T opacity;          // A gas in the solid absorbs and detects at this rate in 1/s. A perfect detector has 0.
  Solid solid;
  bool incoming;  // Rays count where they enter, or start if inside, rather than where they leave.

  // Takes the ray to the surface, if it hits.
  template <class R, class Context>
  PSIM_FN SurfaceHit<R> meet(State<R>& ray, const Context& context) const {
    const Passage<R> passage = passage_of<R>(*this, ray, {{}, context.has_gravity, context.gravity});
    fly(ray, passage.duration, context);
    return passage.meeting;
  }

 private:
  template <class R>
  struct Passage {
    R duration;
    SurfaceHit<R> meeting;
  };

  template <class R>
  PSIM_FN Span<R> span_of_line(const Vec3<R>& position, const Vec3<R>& velocity) const {
    if (solid == Solid::kBox) return span_in_box(position, velocity, half_size.template as<R>());
    if (solid == Solid::kSphere) return span_in_sphere(position, velocity, R(half_size.x));
    const Span<R> tube = span_in_tube(position, velocity, R(half_size.x));
    return solid == Solid::kBanana ? tube
                                   : overlap(tube, span_in_slab(position.y, velocity.y, R(half_size.y)));
  }

  // One copy serves all monitors. Its arguments are values, so that the caller's ray stays in registers.
  template <class R>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static PSIM_OUTLINED Passage<R> passage_of(SolidSurface surface, State<R> ray, Surroundings<T> around) {
    const Span<R> span = span_in_flight(ray, around, [&](const Vec3<R>& position, const Vec3<R>& velocity) {
      return surface.span_of_line(position, velocity);
    });
    const R entry = max(span.enter, earliest_time(ray));
    const R duration = surface.incoming ? entry : span.leave;
    SurfaceHit<R> meeting{lies_on_flight(span, ray) && duration < R(kForever / 2), R(1), R(1)};
    if (surface.solid == Solid::kBanana ||
        (surface.solid == Solid::kSphere && surface.half_size.y < surface.half_size.x)) {
      meeting.hit = meeting.hit && abs(flown(ray, duration, around).position.y) < R(surface.half_size.y);
    }
    if (surface.opacity > 0) {
      const R exponent = select(meeting.hit, max(span.leave - entry, R(0)) * -surface.opacity, R(0));
      meeting.detected = -expm1(exponent);
      meeting.transmitted = exp(exponent);
    }
    return {select(meeting.hit, duration, R(0)), meeting};
  }
};

}  // namespace psim::kernel
