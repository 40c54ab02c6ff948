#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/samples/transport.hpp"

namespace psim::kernel {

// Draws the energy that a neutron gains in one scattering, in meV: from a flat band if that has a width, and
// otherwise nothing or, for the quasielastic share, from a Lorentzian.
template <class T>
struct EnergyGain {
  T band_centre, band_half_width;
  T quasielastic_share, lorentzian_half_width;

  template <class R>
  PSIM_FN R draw(const R& uniform) const {
    if (band_half_width > 0) return (uniform * T(2) - T(1)) * band_half_width + band_centre;
    const Mask<R> is_quasielastic = uniform < R(quasielastic_share);
    if (!any(is_quasielastic)) return R(0);
    const SinCos<R> angle = sincos_turns((stretched(uniform, R(quasielastic_share)) - T(0.5)) * T(0.5));
    return only_if(is_quasielastic, angle.sin * lorentzian_half_width / angle.cos);
  }
};

// Models isotropic scattering by nuclear spins.
template <class T>
struct IncoherentLaw {
  T cross_section;    // 1/m
  T absorption_rate;  // 1/s
  Aim<T> aim;
  EnergyGain<T> gain;

  PSIM_FN bool is_aimed() const { return aim.shape != AimShape::kAnywhere; }
  PSIM_FN IncoherentLaw unaimed() const { return {cross_section, absorption_rate, {}, gain}; }

  template <class R>
  PSIM_FN Rates<R> rates(const Ray<R>& ray) const {
    return {length(ray.velocity) * cross_section, R(absorption_rate)};
  }

  template <class Context>
  PSIM_FN T scatter(Ray<T>& ray, Context& /*context*/, const Array<T, 3>& uniforms) const {
    return scatter_from(ray.position, ray, true, uniforms);
  }

  // Does the same for the chosen rays of a pack, which are aimed as if they were at `place`.
  template <class R>
  PSIM_FN R scatter_from(const Vec3<R>& place, Ray<R>& ray, const Mask<R>& chosen,
                         const Array<R, 3>& uniforms) const {
    const R speed2 = dot(ray.velocity, ray.velocity) + gain.draw(uniforms[2]) * T(1 / kEnergyPerSpeed2);
    ray.absorb(chosen && speed2 <= R(0));
    const Mask<R> scatters = chosen && ray.alive();
    const Aimed<R> aimed = aim.from(place, uniforms[0], uniforms[1]);
    ray.velocity = blend(scatters, aimed.direction * sqrt(speed2), ray.velocity);
    ray.spin = ray.spin * select(scatters, R(T(-1.0 / 3)), R(1));  // Two scatterings in three flip the spin.
    return aimed.solid_angle * T(0.25 / kPi);
  }
};

template <class T, class Body>
struct Incoherent {
  static constexpr const char* kHeader = __FILE__;

  Transport<T, Body> transport;
  IncoherentLaw<T> law;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    transport.trace(law, ray, context);
  }
};

}  // namespace psim::kernel
