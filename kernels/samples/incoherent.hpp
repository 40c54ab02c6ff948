#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/samples/transport.hpp"

namespace psim::kernel {

// The energy that a neutron gains in one scattering, in meV: from a flat band if that has a width, and
// otherwise nothing or, for the quasielastic share, from a Lorentzian.
template <class T>
struct EnergyGain {
  T band_centre, band_half_width;
  T quasielastic_share, lorentzian_half_width;

  PSIM_FN T draw(T uniform) const {
    if (band_half_width > 0) return band_centre + band_half_width * (2 * uniform - 1);
    if (uniform >= quasielastic_share) return 0;
    const SinCos<T> angle = sincos_turns((stretched(uniform, quasielastic_share) - T(0.5)) * T(0.5));
    return lorentzian_half_width * angle.sin / angle.cos;
  }
};

// Isotropic scattering by nuclear spins. Every order is aimed, so multiple scattering is complete only where
// the aim is the whole sphere.
template <class T>
struct IncoherentLaw {
  T cross_section;    // 1/m
  T absorption_rate;  // 1/s
  Aim<T> aim;
  EnergyGain<T> gain;

  PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
    return {cross_section * length(ray.velocity), absorption_rate};
  }

  template <class Context>
  PSIM_FN T scatter(Ray<T>& ray, Context& /*context*/, const Array<T, 3>& uniforms) const {
    const T speed2 = dot(ray.velocity, ray.velocity) + gain.draw(uniforms[2]) * T(1 / kEnergyPerSpeed2);
    if (speed2 <= 0) {
      ray.absorb(true);
      return 0;
    }
    const Aimed<T> aimed = aim.from(ray.position, uniforms[0], uniforms[1]);
    ray.velocity = aimed.direction * sqrt(speed2);
    ray.spin = ray.spin * T(-1.0 / 3);  // two scatterings in three flip the spin
    return aimed.solid_angle * T(0.25 / kPi);
  }
};

template <class T, class Body>
struct Incoherent {
  Transport<T, Body> transport;
  IncoherentLaw<T> law;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    transport.trace(law, ray, context);
  }
};

}  // namespace psim::kernel
