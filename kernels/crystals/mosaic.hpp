// Bragg reflection by a thin mosaic crystal with one set of lattice planes. These lie in the plane x = 0, and
// the normals of the crystallites have a Gaussian spread about x.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/crystals/von_mises.hpp"
#include "kernels/geometry/aim.hpp"

namespace psim::kernel {

// How a ray stands to the reflection that it comes nearest to.
template <class T>
struct BraggMatch {
  T order;          // 0 if the wavelength is too long for any; the rest then means nothing
  SinCos<T> bragg;  // the angle to the planes that this order needs
  T cos_glancing;   // of the angle that the ray has
  T mismatch;       // that angle less the Bragg angle, in radians
  Vec3<T> heading;  // unit vector along the ray's shadow on the crystal
};

template <class T>
struct Mosaic {
  T bragg_speed;         // m/s along the normal, for the first order
  T spread_y, spread_z;  // standard deviations of the normals towards y and z, in radians

  PSIM_FN BraggMatch<T> match(const Vec3<T>& velocity) const {
    const T speed = length(velocity);
    T order = max(floor(abs(velocity.x) / bragg_speed + T(0.5)), T(1));
    if (order * bragg_speed > speed) order -= 1;
    const T sin_bragg = order * bragg_speed / speed;
    const T cos_bragg = sqrt(max((1 - sin_bragg) * (1 + sin_bragg), T(0)));
    const Vec3<T> shadow{0, velocity.y, velocity.z};
    const T along = length(shadow);
    const T mismatch = asin(min((abs(velocity.x) * cos_bragg - along * sin_bragg) / speed, T(1)));
    const Vec3<T> heading = along > 0 ? shadow * (1 / along) : Vec3<T>{0, 0, 1};
    return {order, {sin_bragg, cos_bragg}, along / speed, mismatch, heading};
  }

  // The rocking curve, 1 at its peak: how common the crystallites are that are tilted by just the mismatch.
  PSIM_FN T rocking_curve(const BraggMatch<T>& match) const {
    const T sharpness2 = square(match.heading.y / spread_y) + square(match.heading.z / spread_z);
    return exp(T(-0.5) * square(match.mismatch) * sharpness2);
  }

  // Mirrors the ray in one of the crystallites that meet Bragg's law, whose normals m form a cone about it.
  //
  // With n the mean normal, s the wider spread and w the axis of the narrower, their density is
  // exp((m.n - excess (m.w)^2 / 2) / s^2). The square lies above its tangent at any m.w = tilt. With the
  // tangent in its place the exponent is linear in m, which round the cone is a von Mises density, and
  // rejection puts back the difference. So the draw is exact, also in backscattering, and needs no weight.
  template <class Context>
  PSIM_FN void reflect(Ray<T>& ray, const BraggMatch<T>& match, Array<T, 4> uniforms,
                       const Context& context) const {
    const T wide = max(spread_y, spread_z);
    const T excess = square(wide / min(spread_y, spread_z)) - 1;
    const Vec3<T> narrow_axis = spread_y < spread_z ? Vec3<T>{0, 1, 0} : Vec3<T>{0, 0, 1};
    const T tilt = likeliest_tilt(match, dot(match.heading, narrow_axis), excess);
    const Vec3<T> pole = Vec3<T>{copysign(T(1), -ray.velocity.x), 0, 0} - narrow_axis * (excess * tilt);

    const T speed = length(ray.velocity);
    const Basis<T> basis = upright_basis(ray.velocity * (1 / speed), pole);
    const SinCos<T>& bragg = match.bragg;
    const T concentration = bragg.cos * abs(dot(pole, basis.up)) / square(wide);
    for (int trial = 0; trial < kMaxBounces; ++trial) {
      const auto [angle, acceptance] = propose_von_mises(concentration, uniforms[0], uniforms[1]);
      const Vec3<T> normal = basis(bragg.cos * angle.sin, bragg.cos * angle.cos, -bragg.sin);
      const T above_tangent = T(0.5) * excess * square((dot(normal, narrow_axis) - tilt) / wide);
      if (uniforms[2] < acceptance * exp(-above_tangent)) {
        ray.velocity = ray.velocity + normal * (2 * speed * bragg.sin);
        return ray.scatter(true);
      }
      uniforms = ray.uniforms(context);
    }
    ray.lose(true, kLoopLimit);
  }

  // Where to lay the tangent: any tilt is right, and this one is rejected least. It is m.w at the peak if the
  // cone is taken as straight, held back near backscattering so that the pole stays on its side of the ray.
  PSIM_FN static T likeliest_tilt(const BraggMatch<T>& match, T heading_on_axis, T excess) {
    const T tilt = match.mismatch / (1 + excess * (1 - square(heading_on_axis)));
    return heading_on_axis * (excess * tilt > match.cos_glancing ? match.cos_glancing / excess : tilt);
  }
};

}  // namespace psim::kernel
