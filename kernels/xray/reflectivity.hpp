// This is what a mirror's coating does to X-rays.
#pragma once

#include "kernels/xray/optical_constants.hpp"
#include "kernels/xray/polarisation.hpp"

namespace psim::kernel {

// Returns the real and imaginary parts of the square root whose real part is not negative.
template <class R>
PSIM_FN Array<R, 2> complex_root(const R& real, const R& imaginary) {
  const R larger = sqrt((sqrt(real * real + imaginary * imaginary) + abs(real)) * Scalar<R>(0.5));
  const R smaller = only_if(larger > R(0), R(abs(imaginary) / (larger * Scalar<R>(2))));
  return {
      {select(real >= R(0), larger, smaller), copysign(select(real >= R(0), smaller, larger), imaginary)}};
}

template <class R>
struct Reflectance {
  PolarisedShares<R> shares;
  R phase;  // The phase of the sigma wave changes by this.
};

// These are Fresnel's equations for a thick, smooth material. `sine` is that of the glancing angle.
template <class R>
PSIM_FN Reflectance<R> fresnel_reflectance(const OpticalRow<R>& material, const R& wavenumber,
                                           const R& sine) {
  const R per_k2 = one_over(wavenumber * wavenumber);
  const R deficit = material.refraction * per_k2, loss = material.absorption * per_k2;
  const Array<R, 2> inside = complex_root<R>(sine * sine - deficit, loss);
  const auto ratio = [&](const R& real, const R& imaginary) PSIM_INLINE {
    return R((square(real - inside[0]) + square(imaginary - inside[1])) /
             (square(real + inside[0]) + square(imaginary + inside[1])));
  };
  return {{ratio(sine, R(0)), ratio(sine - sine * deficit, sine * loss)},
          atan2(sine * inside[1] * Scalar<R>(-2), sine * sine - square(inside[0]) - square(inside[1]))};
}

// Returns (sin(N x) / sin(x))^2 for x = pi times `order`. It peaks at N^2 where the order is whole.
template <class R>
PSIM_FN R interference_of(Scalar<R> count, const R& order) {
  using T = Scalar<R>;
  const R off = order - floor(order + T(0.5));
  const R below = sincos_turns(R(off * T(0.5))).sin;
  return select(abs(off) * count > R(1e-6), square(R(sincos_turns(R(off * (count / 2))).sin / below)),
                R(count * count));
}

// The bilayers scatter once (Als-Nielsen and McMorrow, "Elements of modern X-ray physics", 3.6).
template <class T>
struct KinematicMultilayer {
  T bilayers;
  T period;    // angstrom
  T dense;     // The dense layer takes this share of the period.
  T contrast;  // This is the difference in electrons per cubic angstrom, times r_e.

  template <class R>
  PSIM_FN R reflectivity(const R& q) const {
    const R order = q * (period * T(0.5 / kPi));
    const R one = sincos_turns(R(order * (dense / 2))).sin * (contrast * period * period * T(2 / kPi)) /
                  (order * order);
    return min(R(one * one * interference_of(bilayers, order)), R(1));
  }
};

// The first of these members that exists gives the reflectivity, which `scale` multiplies.
template <class T>
struct XrayCoating {
  T scale;
  OpticalConstants<T> material;
  Grid<T> by_transfer;          // The arguments are q in 1/angstrom, and keV.
  Grid<T> by_energy_and_angle;  // The arguments are in keV and degrees.
  KinematicMultilayer<T> multilayer;

  template <class R, class Context>
  PSIM_FN Reflectance<R> at(const State<R>& ray, const R& sine, const Context& context) const {
    if (material.exists())
      return fresnel_reflectance(material.at(photon_energy(ray), context), ray.wavenumber, sine);
    const R q = ray.wavenumber * sine * T(2);
    R share(scale);
    if (by_transfer.exists()) {
      share *= by_transfer.at(q, photon_energy(ray), context);
    } else if (by_energy_and_angle.exists()) {
      share *= by_energy_and_angle.at(photon_energy(ray), R(asin(min(sine, R(1))) * T(1 / kDegree)), context);
    } else if (multilayer.bilayers > 0) {
      share *= multilayer.reflectivity(q);
    }
    return {{share, share}, R(kPi)};
  }
};

}  // namespace psim::kernel
