// This file models bragg reflection by a thin mosaic crystal with one set of lattice planes. These lie in the
// plane x = 0, and the normals of the crystallites have a Gaussian spread about x.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/modest_exp.hpp"
#include "kernels/crystals/von_mises.hpp"
#include "kernels/geometry/aim.hpp"

namespace psim::kernel {

// Relates a ray to the Bragg reflection that it comes nearest to.
template <class R>
struct BraggMatch {
  R order;  // The order is 0 if the wavelength is too long for any, and the rest then means nothing.
  R speed;
  SinCos<R> bragg;  // This order needs this angle to the planes.
  R cos_glancing;   // The glancing angle is the ray's own angle to the planes.
  R mismatch;       // This is the glancing angle less the Bragg angle, in radians.
  Vec3<R> heading;  // This unit vector lies along the ray's projection on the crystal.
};

template <class T>
struct Mosaic {
  T bragg_speed;         // The first order needs this speed along the normal, in m/s.
  T spread_y, spread_z;  // The normals have these standard deviations towards y and z, in radians.

  template <class R>
  PSIM_FN BraggMatch<R> match(const Vec3<R>& velocity) const {
    const R speed = length(velocity);
    const R slowness = T(1) / speed;
    const R normal = abs(velocity.x);
    const R nearest = max(floor(normal * (1 / bragg_speed) + T(0.5)), R(1));
    const R order = nearest - only_if(nearest * bragg_speed > speed, R(1));
    const R sin_bragg = order * bragg_speed * slowness;
    const R cos_bragg = sqrt(max((T(1) - sin_bragg) * (T(1) + sin_bragg), R(0)));
    const R along = sqrt(square(velocity.y) + square(velocity.z));
    const R mismatch = atan2(normal * cos_bragg - along * sin_bragg, along * cos_bragg + normal * sin_bragg);
    const R per_along = only_if(along > R(0), T(1) / along);
    const Vec3<R> heading{R(0), velocity.y * per_along, select(along > R(0), velocity.z * per_along, R(1))};
    return {order, speed, {sin_bragg, cos_bragg}, along * slowness, mismatch, heading};
  }

  // Returns how common the crystallites are that are tilted by just the mismatch. The peak is 1.
  template <class R>
  PSIM_FN R rocking_curve(const BraggMatch<R>& match) const {
    const R sharpness2 = square(match.heading.y * (1 / spread_y)) + square(match.heading.z * (1 / spread_z));
    return modest_exp<R>(square(match.mismatch) * sharpness2 * T(-0.5));
  }

  // Mirrors the ray in one of the crystallites that meet Bragg's law, whose normals m form a cone about it.
  //
  // With n the mean normal, s the wider spread and w the axis of the narrower, their density is
  // exp((m.n - excess (m.w)^2 / 2) / s^2). The square lies above its tangent at any m.w = tilt. With the
  // tangent in its place the exponent is linear in m, which round the cone is a von Mises density, and
  // rejection puts back the difference. So the draw is exact, also in backscattering, and needs no weight.
  //
  // `velocity` is the ray's in the crystal's frame, and so is the result.
  template <class R, class Context>
  PSIM_FN Vec3<R> reflected(Ray<R>& ray, const Mask<R>& chosen, const Vec3<R>& velocity,
                            const BraggMatch<R>& match, Array<R, 4> uniforms, const Context& context) const {
    const T wide = max(spread_y, spread_z);
    const T excess = square(wide / min(spread_y, spread_z)) - 1;
    const Vec3<R> narrow_axis = (spread_y < spread_z ? Vec3<T>{0, 1, 0} : Vec3<T>{0, 0, 1}).template as<R>();
    const R tilt = excess > 0 ? likeliest_tilt(match, dot(match.heading, narrow_axis), excess) : R(0);
    const Vec3<R> pole = Vec3<R>{copysign(R(1), -velocity.x), R(0), R(0)} - narrow_axis * (tilt * excess);

    const Basis<R> basis = upright_basis(velocity * (T(1) / match.speed), pole);
    const SinCos<R>& bragg = match.bragg;
    const R concentration = bragg.cos * abs(dot(pole, basis.up)) * (1 / square(wide));
    Vec3<R> result = velocity;
    Mask<R> trying = chosen;
    for (int trial = 0; trial < kMaxBounces; ++trial) {
      ProposedAngle<R> drawn = propose_von_mises(trying, concentration, uniforms[0], uniforms[1]);
      const Vec3<R> normal = basis(bragg.cos * drawn.angle.sin, bragg.cos * drawn.angle.cos, -bragg.sin);
      if (excess > 0)
        drawn.acceptance *= exp(square(dot(normal, narrow_axis) - tilt) * (T(-0.5) * excess / square(wide)));
      const Mask<R> accepted = trying && uniforms[2] < drawn.acceptance;
      result = blend(accepted, velocity + normal * (match.speed * bragg.sin * T(2)), result);
      trying = trying && !accepted;
      if (!any(trying)) break;
      uniforms = ray.uniforms(context, trying);
    }
    ray.lose(trying, kLoopLimit);
    ray.scatter(chosen);
    return result;
  }

  // Returns where to lay the tangent. Any tilt is right, but this is rejected least. It is m.w at the peak of
  // a straight cone, held back near backscattering so that the pole stays on its side of the ray.
  template <class R>
  PSIM_FN static R likeliest_tilt(const BraggMatch<R>& match, const R& heading_on_axis, T excess) {
    const R tilt = match.mismatch / (T(1) + (T(1) - square(heading_on_axis)) * excess);
    return heading_on_axis * min(tilt, match.cos_glancing * (1 / excess));
  }
};

}  // namespace psim::kernel
