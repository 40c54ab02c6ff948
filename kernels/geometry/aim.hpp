// These functions draw a direction towards a target, so that no ray is spent where nobody looks.
#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// A basis is orthonormal. Seen along `forward`, `side` is level and `up` is as nearly vertical as it can be.
template <class R>
struct Basis {
  Vec3<R> side, up, forward;

  PSIM_FN Vec3<R> operator()(const R& x, const R& y, const R& z) const {
    return side * x + up * y + forward * z;
  }
};

// Returns a basis about a unit vector (Duff et al., "Building an orthonormal basis, revisited", JCGT 2017).
template <class R>
PSIM_FN Basis<R> basis_about(const Vec3<R>& forward) {
  const R sign = copysign(R(1), forward.z);
  const R scale = R(-1) / (sign + forward.z);
  const R mixed = forward.x * forward.y * scale;
  return {{R(1) + sign * forward.x * forward.x * scale, sign * mixed, -sign * forward.x},
          {mixed, sign + forward.y * forward.y * scale, -forward.y},
          forward};
}

// Returns the upright basis about a unit vector, or any basis if the vector points straight up or down.
template <class R>
PSIM_FN Basis<R> upright_basis(const Vec3<R>& forward, const Vec3<R>& vertical) {
  const Vec3<R> level = cross(vertical, forward);
  const Mask<R> plumb = dot(level, level) < R(sizeof(Scalar<R>) == 8 ? 1e-20 : 1e-8);
  Vec3<R> side = normalized(level);
  if (any(plumb)) side = blend(plumb, basis_about(forward).side, side);
  return {side, cross(forward, side), forward};
}

template <class R>
struct Aimed {
  Vec3<R> direction;  // This is a unit vector.
  R solid_angle;  // This is one over the density of the draw, in sr, so its mean is the target's solid angle.
};

// In all that follows, u and v are uniform in (0, 1), `target` leads from the ray to the target's centre, and
// `vertical` is the absolute y axis in the same frame.

// Draws uniformly about z, out to the angle of the given versine (1 - cos), which keeps a narrow cone exact.
template <class R>
PSIM_FN Vec3<R> direction_in_cap(const R& versine, const R& u, const R& v) {
  const R drop = versine * u;
  const R sine = sqrt(drop * (R(2) - drop));
  const SinCos<R> azimuth = sincos_turns(v);
  return {sine * azimuth.cos, sine * azimuth.sin, R(1) - drop};
}

template <class R>
PSIM_FN Aimed<R> aim_anywhere(const R& u, const R& v) {
  return {direction_in_cap(R(2), u, v), R(4 * kPi)};
}

// Aims at a disc that faces the ray. A negative radius takes all but such a disc on the opposite side.
template <class R>
PSIM_FN Aimed<R> aim_at_disc(const Vec3<R>& target, const R& radius, const R& u, const R& v) {
  const R distance = length(target);
  const R slant = sqrt(distance * distance + radius * radius);
  const R narrow = radius * radius / (slant * (slant + distance));
  const R versine = select(radius < R(0), R(2) - narrow, narrow);
  const Vec3<R> local = direction_in_cap(versine, u, v);
  return {basis_about(target * (R(1) / distance))(local.x, local.y, local.z), versine * R(2 * kPi)};
}

// Returns a uniform point on an upright rectangle that faces the ray.
template <class R>
PSIM_FN Vec3<R> point_on_rectangle(const Vec3<R>& target, const Vec3<R>& vertical, const R& width,
                                   const R& height, const R& u, const R& v) {
  const Basis<R> basis = upright_basis(normalized(target), vertical);
  return target + basis.side * (width * (u - R(0.5))) + basis.up * (height * (v - R(0.5)));
}

template <class R>
PSIM_FN Aimed<R> aim_at_rectangle(const Vec3<R>& target, const Vec3<R>& vertical, const R& width,
                                  const R& height, const R& u, const R& v) {
  const Vec3<R> point = point_on_rectangle(target, vertical, width, height, u, v);
  const R nearness = inverse_sqrt(dot(point, point));
  const R cosine = dot(target, target) * inverse_sqrt(dot(target, target)) * nearness;
  return {point * nearness, width * height * cosine * nearness * nearness};
}

// Aims uniformly over `width` radians of longitude, between the latitudes whose sines are
// -+`sin_half_height`. The equator is level where it passes through the target.
template <class R>
PSIM_FN Aimed<R> aim_at_band(const Vec3<R>& target, const Vec3<R>& vertical, const R& width,
                             const R& sin_half_height, const R& u, const R& v) {
  const SinCos<R> longitude = sin_cos(width * (u - R(0.5)));
  const R rise = sin_half_height * (v + v - R(1));
  const R level = sqrt(R(1) - rise * rise);
  return {upright_basis(normalized(target), vertical)(level * longitude.sin, rise, level * longitude.cos),
          R(2) * abs(width * sin_half_height)};
}

enum class AimShape : int { kAnywhere, kDisc, kRectangle, kBand };

// An Aim is a component's choice among the functions above.
template <class T>
struct Aim {
  AimShape shape;
  Vec3<T> target, vertical;  // Both are in the component's frame.
  T width;                   // The width is in m, or in radians for a band. For a disc it is the radius.
  T height;                  // The height is in m. For a band it is the sine of half the angular height.

  template <class R>
  PSIM_FN Aimed<R> from(const Vec3<R>& position, const R& u, const R& v) const {
    const Vec3<R> ahead = target.template as<R>() - position;
    const Vec3<R> up = vertical.template as<R>();
    if (shape == AimShape::kRectangle) return aim_at_rectangle(ahead, up, R(width), R(height), u, v);
    if (shape == AimShape::kBand) return aim_at_band(ahead, up, R(width), R(height), u, v);
    if (shape == AimShape::kDisc) return aim_at_disc(ahead, R(width), u, v);
    return aim_anywhere(u, v);
  }

  // Returns whether `from` could draw this unit vector.
  PSIM_FN bool covers(const Vec3<T>& position, const Vec3<T>& direction) const {
    if (shape == AimShape::kAnywhere) return true;
    const T distance = length(target - position);
    const Basis<T> basis = upright_basis((target - position) * (1 / distance), vertical);
    const Vec3<T> seen = Rotation<T>{basis.side, basis.up, basis.forward}(direction);
    if (shape == AimShape::kBand) return abs(seen.y) <= height && 2 * abs(atan2(seen.x, seen.z)) <= width;
    if (shape == AimShape::kRectangle)
      return 2 * distance * abs(seen.x) <= width * seen.z && 2 * distance * abs(seen.y) <= height * seen.z;
    const bool on_disc = distance * sqrt(seen.x * seen.x + seen.y * seen.y) <= width * seen.z;
    const bool on_opposite_disc = distance * sqrt(seen.x * seen.x + seen.y * seen.y) <= -abs(width) * seen.z;
    return width < 0 ? !on_opposite_disc : on_disc;
  }
};

}  // namespace psim::kernel
