// Says how the lattice lies where a ray meets it: fixed, bent, or turned at random.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

template <class T>
struct LatticeOrientation {
  Rotation<T> axes;            // These are the lattice's axes, in the component's frame.
  T curvature_x, curvature_y;  // 1/m
  // Crystallites are spread over this share of a whole turn about `texture_axis`. In a powder they are
  // tumbled about the other two axes as well, so that a whole turn makes all orientations equally likely.
  T texture;
  Vec3<T> texture_axis;
  bool tumbled;

  template <class Context>
  PSIM_FN Rotation<T> at(const Vec3<T>& place, Ray<T>& ray, const Context& context) const {
    Rotation<T> frame = axes;
    if (curvature_x != 0) turn(frame, {0, 1, 0}, angle_of_slope(place.x * curvature_x));
    if (curvature_y != 0) turn(frame, {-1, 0, 0}, angle_of_slope(place.y * curvature_y));
    if (texture != 0) {
      const Array<T, 4> u = ray.uniforms(context);
      if (tumbled) {
        turn(frame, {0, 0, 1}, sincos_turns(u[1]));
        turn(frame, {0, 1, 0}, {2 * u[2] - 1, 2 * sqrt(u[2] * (1 - u[2]))});
      }
      turn(frame, texture_axis, sincos_turns(texture * (u[0] - T(0.5))));
    }
    return frame;
  }

  PSIM_FN static SinCos<T> angle_of_slope(T slope) {
    const T cosine = inverse_sqrt(1 + slope * slope);
    return {slope * cosine, cosine};
  }

  // Turns the frame about a unit vector, by Rodrigues' formula.
  PSIM_FN static void turn(Rotation<T>& frame, const Vec3<T>& axis, const SinCos<T>& angle) {
    const auto turned = [&](const Vec3<T>& v) {
      return v * angle.cos + cross(axis, v) * angle.sin + axis * (dot(axis, v) * (1 - angle.cos));
    };
    frame = {turned(frame.x), turned(frame.y), turned(frame.z)};
  }
};

}  // namespace psim::kernel
