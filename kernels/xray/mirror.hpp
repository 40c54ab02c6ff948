// One kernel serves all of McXtrace's mirrors. Each is a thin surface through the origin that reflects on
// both sides.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/xray/reflectivity.hpp"

namespace psim::kernel {

// The surface is xx x^2 + yy y^2 + zz z^2 + 2 yz y z = 2 y. So xx and zz are its curvatures at the origin,
// and are positive where it is concave towards +y.
template <class T>
struct MirrorSurface {
  T xx, yy, zz, yz;
  bool is_toroid;  // A toroid has the same curvatures, and the quadric gives only a first guess of a hit.
  T half_width, half_length;

  template <class R>
  PSIM_FN Vec3<R> form(const Vec3<R>& r) const {
    return {r.x * xx, r.y * yy + r.z * yz, r.z * zz + r.y * yz};
  }

  // Near the surface, these are half of its function and of that function's gradient.
  template <class R>
  struct Level {
    R value;
    Vec3<R> gradient;
  };

  template <class R>
  PSIM_FN Level<R> quadric_at(const Vec3<R>& r) const {
    const Vec3<R> bent = form(r);
    return {dot(bent, r) * T(0.5) - r.y, {bent.x, bent.y - T(1), bent.z}};
  }

  // `rise` is the height above the toroid's middle circle, towards the axis of that circle.
  template <class R>
  PSIM_FN Level<R> toroid_at(const Vec3<R>& r) const {
    const R up = T(1) - r.y * zz, along = r.z * zz, distance = sqrt(up * up + along * along);
    const R rise = (r.y * T(2) - (r.y * r.y + r.z * r.z) * zz) / (distance + T(1));
    const R slope = (rise * xx - T(1)) / distance;
    return {(rise * rise + r.x * r.x) * (xx / 2) - rise, {r.x * xx, slope * up, -slope * along}};
  }

  // A closed quadric has a far side too, where its gradient points up.
  template <class R>
  PSIM_FN Mask<R> covers(const Vec3<R>& r) const {
    return abs(r.x) <= R(half_width) && abs(r.z) <= R(half_length) && form(r).y < R(1);
  }

  template <class R>
  struct Hit {
    Mask<R> found;
    R distance;
    Vec3<R> normal;  // The normal has any length.
  };

  // Finds the first hit that is more than `least` along the line. `here` is the level at its start.
  template <class R>
  PSIM_FN Hit<R> first_hit(const Vec3<R>& start, const Level<R>& here, const Vec3<R>& direction,
                           const R& least) const {
    const R a = dot(form(direction), direction), b = dot(here.gradient, direction), c = here.value * T(2);
    const R sum = -(b + copysign(sqrt(b * b - a * c), b));
    const R one = c / sum, other = sum / a;
    const Mask<R> at_one = one > least && covers(start + direction * one);
    const Mask<R> at_other = other > least && covers(start + direction * other);
    Hit<R> hit{at_one || at_other, select(at_one && !(at_other && other < one), one, other), {}};
    if (!is_toroid) {
      hit.normal = quadric_at(start + direction * hit.distance).gradient;
    } else if (any(hit.found)) {
      Level<R> level{};
      for (int step = 0; step < 4; ++step) {  // This is Newton's method.
        level = toroid_at(start + direction * hit.distance);
        hit.distance -= level.value / dot(level.gradient, direction);
      }
      hit.normal = level.gradient;
      hit.found = hit.found && abs(level.value) < R(1e-7) && hit.distance > least &&
                  covers(start + direction * hit.distance);
    }
    return hit;
  }
};

template <class T>
struct XrayMirror {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  MirrorSurface<T> surface;
  XrayCoating<T> coating;
  bool upright;  // The mirror faces x, so x and y change places.

  template <class R>
  PSIM_FN Vec3<R> facing(const Vec3<R>& v) const {
    return upright ? Vec3<R>{v.y, v.x, v.z} : v;
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    // The search starts where the ray passes nearest to the origin, which keeps its digits.
    Vec3<R> in = photon_direction(ray);
    const R approach = -dot(ray.position, in);
    const Vec3<R> nearest = facing(ray.position + in * approach);
    auto hit = surface.first_hit(nearest, surface.quadric_at(nearest), facing(in),
                                 R(earliest_time(ray) * T(kLightSpeed) - approach));
    Vec3<R> place = nearest + facing(in) * hit.distance;
    hit.distance += approach;
    Mask<R> going = hit.found && ray.alive();
    for (int bounces = 0; any(going); ++bounces) {
      if (bounces == kMaxBounces) return ray.lose(going, kLoopLimit);
      fly(ray, only_if(going, R(hit.distance * T(1 / kLightSpeed))), context);
      ray.position = blend(going, facing(place), ray.position);
      const Vec3<R> normal = normalized(facing(hit.normal));
      const R sine = dot(in, normal);
      const Vec3<R> out = in - normal * R(sine * T(2));
      const Reflectance<R> reflectance = coating.at(ray, abs(sine), context);
      ray.weight *= select(going, deflect_photon(ray, going, in, out, reflectance.shares, context), R(1));
      ray.phase_shift += only_if(going, reflectance.phase);
      ray.scatter(going);
      // A concave mirror can meet a glancing ray again.
      in = out;
      hit = surface.first_hit(place, {R(0), hit.normal}, facing(in), R(kEntranceTolerance));
      place = place + facing(in) * hit.distance;
      going = going && hit.found;
    }
  }
};

// Takes the rays that will hit a rectangle in the plane y = 0 to it, and says which those are.
template <class R, class Context>
PSIM_FN Mask<R> fly_to_level_face(Ray<R>& ray, Scalar<R> half_width, Scalar<R> half_length,
                                  const Context& context) {
  const R duration = -ray.position.y / ray.velocity.y;
  const Vec3<R> place = ray.position + ray.velocity * duration;
  const Mask<R> hits = ray.alive() && duration > earliest_time(ray) && abs(place.x) <= R(half_width) &&
                       abs(place.z) <= R(half_length);
  fly(ray, only_if(hits, duration), context);
  ray.position.y = only_if(!hits, ray.position.y);
  return hits;
}

}  // namespace psim::kernel
