// This file models a liquid, glass or powder, given by its coherent and incoherent S(q, w).
#pragma once

#include "kernels/geometry/aim.hpp"
#include "kernels/inelastic/structure_factor.hpp"
#include "kernels/inelastic/units.hpp"
#include "kernels/samples/transport.hpp"

namespace psim::kernel {

// These index Ray::outputs. McStas has a second set of names, in which the energy is the neutron's gain.
enum SqwOutput : int { kSqwType, kSqwMomentum, kSqwEnergy, kSqwTypeAgain, kSqwMomentumAgain, kSqwGain };

template <class T>
struct SqwMaterial {
  ScatteringPart<T> coherent, incoherent;
  T absorption_rate;  // 1/s
};

// Keeps scattered rays near the plane of the detectors.
template <class T>
struct DetectorBand {
  T sin_half_height;  // A value of 1 takes in every direction.
  Vec3<T> vertical;   // This is the absolute y axis.

  // Turns the ray at random, and returns the share of the sphere that it could have gone to. The band's
  // middle passes through the direction of the `beam`.
  PSIM_FN T turn_anywhere(Ray<T>& ray, const Vec3<T>& beam, T speed, T u, T v) const {
    ray.velocity = aim_at_band(beam, vertical, T(2 * kPi), sin_half_height, u, v).direction * speed;
    return sin_half_height;
  }

  // Does the same on a cone about the ray's direction, which may miss the band. The band is level in the
  // component's frame.
  PSIM_FN T turn_on_cone(Ray<T>& ray, const Vec3<T>& beam, T final_speed, T versine, T uniform) const {
    const T sine = sqrt(versine * (2 - versine));
    const Vec3<T> forward = normalized(ray.velocity);
    Vec3<T> normal{0, 1, 0};           // This is the normal of the band's plane.
    T low = T(-0.25), high = T(0.25);  // The band spans these azimuths, in turns from level.
    if (sin_half_height < 1) {
      normal = upright_basis(normalized(beam), normal).up;
      const T rise = dot(forward, normal);
      const T reach = max(sine * sqrt(max(1 - rise * rise, T(0))), T(1e-15));
      const auto azimuth_at = [&](T height) {
        return asin(min(max((height - rise * (1 - versine)) / reach, T(-1)), T(1))) * T(0.5 / kPi);
      };
      low = azimuth_at(-sin_half_height);
      high = azimuth_at(sin_half_height);
    }
    const bool is_left = uniform < T(0.5);
    const SinCos<T> azimuth = sincos_turns(low + (high - low) * (2 * uniform - (is_left ? 0 : 1)));
    const T across = is_left ? azimuth.cos : -azimuth.cos;
    ray.velocity =
        upright_basis(forward, normal)(sine * across, sine * azimuth.sin, 1 - versine) * final_speed;
    return 2 * (high - low);
  }
};

// This scattering law serves one ray, and remembers the cross-sections from `rates` to `scatter`.
template <class T, class Context>
struct SqwLaw {
  const SqwMaterial<T>& material;
  DetectorBand<T> band;
  Vec3<T> beam;  // The ray has come with this velocity.
  const Context& context;
  mutable T coherent_share = 0;
  mutable bool has_met_material = false;

  PSIM_FN bool is_aimed() const { return band.sin_half_height < 1; }
  PSIM_FN SqwLaw unaimed() const { return {material, {1, band.vertical}, beam, context, coherent_share}; }

  PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
    const T speed = length(ray.velocity), k = speed * T(kWavenumberPerSpeed);
    const T coherent = material.coherent.cross_section(k, context);
    const T total = coherent + material.incoherent.cross_section(k, context);
    coherent_share = coherent / total;
    has_met_material = true;
    return {total * speed, material.absorption_rate};
  }

  PSIM_FN T scatter(Ray<T>& ray, Context& /*context*/, const Array<T, 3>& uniforms) const {
    const bool is_coherent = uniforms[0] < coherent_share;
    const ScatteringPart<T>& part = is_coherent ? material.coherent : material.incoherent;
    if (ray.scattered == 0) ray.outputs[kSqwType] = is_coherent ? 'c' : part.is_isotropic() ? 'v' : 'i';
    const Vec3<T> before = ray.velocity;
    const T speed = length(before), k = speed * T(kWavenumberPerSpeed);
    SqwDeflection<T> drawn{};
    T share;
    if (part.is_isotropic()) {
      share = band.turn_anywhere(ray, beam, speed, uniforms[1], uniforms[2]);
    } else {
      drawn = part.elastic.integral.exists() ? part.elastic.draw(k, uniforms[1], context)
                                             : part.inelastic.draw(k, ray, context);
      share =
          band.turn_on_cone(ray, beam, speed * sqrt(1 - drawn.loss / (k * k)), drawn.versine, uniforms[2]);
    }
    ray.outputs[kSqwMomentum] = length(before - ray.velocity) * T(kWavenumberPerSpeed);
    ray.outputs[kSqwEnergy] = drawn.loss * T(kMeVPerWavenumber2);
    return share;
  }
};

template <class T, class Body>
struct IsotropicSqw {
  static constexpr const char* kHeader = __FILE__;

  Transport<T, Body> transport;
  SqwMaterial<T> material;
  DetectorBand<T> band;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.outputs[kSqwType] = ray.outputs[kSqwMomentum] = ray.outputs[kSqwEnergy] = 0;
    const SqwLaw<T, Context> law{material, band, ray.velocity, context};
    transport.trace(law, ray, context);
    if (law.has_met_material && ray.scattered == 0) ray.outputs[kSqwType] = 't';
    ray.outputs[kSqwTypeAgain] = ray.outputs[kSqwType];
    ray.outputs[kSqwMomentumAgain] = ray.outputs[kSqwMomentum];
    ray.outputs[kSqwGain] = -ray.outputs[kSqwEnergy];
  }
};

}  // namespace psim::kernel
