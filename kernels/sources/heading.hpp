// These structs choose a source ray's direction. Each has `heading(start, u, v)`, for two uniform numbers.
#pragma once

#include "kernels/core/random.hpp"
#include "kernels/geometry/aim.hpp"

namespace psim::kernel {

// Aims towards a point drawn evenly on a rectangle.
template <class T>
struct RectangleFocus {
  Vec3<T> corner, across, up;  // These are one corner and the two sides that leave it.
  Vec3<T> area;                // The area, in m^2, points along the rectangle's normal.

  // The etendue between two patches is dA dA' cos(a) cos(a') / r^2, each angle to its own patch's normal.
  template <class R>
  PSIM_FN Aimed<R> heading(const Vec3<R>& start, const R& u, const R& v) const {
    const Vec3<R> path =
        corner.template as<R>() - start + across.template as<R>() * u + up.template as<R>() * v;
    const R nearness = inverse_sqrt(dot(path, path));
    const Vec3<R> direction = path * nearness;
    return {direction, abs(direction.z * dot(direction, area.template as<R>())) * square(nearness)};
  }
};

// Aims evenly over the directions within a range of longitude and of latitude about z. The face is equally
// intense in all of them: there is no Lambert cosine.
template <class T>
struct AngularFocus {
  Vec3<T> across, up;  // These unit vectors are at right angles to z, and `up` is the pole.
  T longitudes;        // This is the whole range, in turns.
  T latitudes;         // This is the whole range of the sine.
  T solid_angle;

  template <class R>
  PSIM_FN Aimed<R> heading(const Vec3<R>& /*start*/, const R& u, const R& v) const {
    const SinCos<R> longitude = sincos_turns((u - T(0.5)) * longitudes);
    const R rise = (v - T(0.5)) * latitudes;
    const R level = sqrt(T(1) - rise * rise);
    Vec3<R> direction = across.template as<R>() * (level * longitude.sin) + up.template as<R>() * rise;
    direction.z = level * longitude.cos;
    return {direction, R(solid_angle)};
  }
};

// Draws two independent angles to z, h and w: those of the ray's projections on the planes xz and yz. The
// face has the same brilliance in all directions, so a ray stands for its solid angle times its cosine to z,
// which is dh dw (cos h cos w / (1 - sin^2 h sin^2 w))^2.
template <class T>
struct DivergentBeam {
  T horizontal, vertical;  // These are the whole ranges, or the standard deviations if Gaussian, in turns.
  T area;                  // This is the area of the range in h and w, in square radians.
  bool is_gaussian;

  template <class R>
  PSIM_FN Aimed<R> heading(const Vec3<R>& /*start*/, const R& u, const R& v) const {
    const Array<R, 2> spread = is_gaussian ? normals(u, v) : Array<R, 2>{{u - T(0.5), v - T(0.5)}};
    const SinCos<R> h = sincos_turns(spread[0] * horizontal);
    const SinCos<R> w = sincos_turns(spread[1] * vertical);
    // The path is (tan h, tan w, 1) times both cosines, to save divisions. The sign keeps it forward.
    const Vec3<R> path{h.sin * w.cos, w.sin * h.cos, h.cos * w.cos};
    const R shrinking = copysign(inverse_sqrt(dot(path, path)), path.z);
    const Vec3<R> direction = path * shrinking;
    // A Gaussian's tails beyond 90 degrees carry nothing.
    const Mask<R> is_forward = min(h.cos, w.cos) > R(0);
    return {direction, only_if(is_forward, square(direction.z * shrinking) * area)};
  }
};

}  // namespace psim::kernel
