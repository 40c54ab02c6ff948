// These structs choose a source ray's speed. Each has `draw(u, v)`, for two uniform numbers.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/core/random.hpp"

namespace psim::kernel {

template <class R>
struct SpectralLine {
  R speed;      // The speed is in m/s, and is 0 where the draw gives no neutron.
  R intensity;  // The ray stands for this many n/s/sr from the whole face.
};

// A band is flat or Gaussian, in wavelength or in energy. All its rays weigh the same.
template <class T>
struct BandSpectrum {
  T centre, spread;  // The units are angstrom or meV. The spread is the half width, or a Gaussian's sigma.
  T intensity;
  bool in_energy, is_gaussian;

  template <class R>
  PSIM_FN SpectralLine<R> draw(const R& u, const R& v) const {
    const R value = centre + (is_gaussian ? normals(u, v)[0] : u * T(2) - T(1)) * spread;
    const R speed = in_energy ? sqrt(value) * T(kSpeedPerRootEnergy) : T(kSpeedTimesWavelength) / value;
    return {select(value > R(0), speed, R(0)), R(intensity)};
  }
};

// Gives the flux from a gas in equilibrium. Per unit wavelength it is 2 x^2 exp(-x) / wavelength, with x = E
// / kT, which integrates to 1.
template <class T>
struct Maxwellian {
  T thermal_wavelength2;  // x is 1 at this squared wavelength, in angstrom^2.
  T intensity;            // An absent term has an intensity of 0.
};

// Wavelengths are drawn evenly, and weighted by a constant plus up to three Maxwellians. The intensities
// include the width of the range.
template <class T>
struct ThermalSpectrum {
  T shortest, width;  // angstrom
  T constant;
  Array<Maxwellian<T>, 3> terms;

  template <class R>
  PSIM_FN SpectralLine<R> draw(const R& u, const R& /*v*/) const {
    const R per_wavelength = T(1) / (shortest + u * width);
    R sum(0);
    for (const Maxwellian<T>& term : terms.elements) {
      if (term.intensity == 0) continue;
      const R x = square(per_wavelength) * term.thermal_wavelength2;
      sum += square(x * exp(x * T(-0.5))) * term.intensity;  // x^2 itself could overflow a float.
    }
    return {per_wavelength * T(kSpeedTimesWavelength), constant + sum * per_wavelength * T(2)};
  }
};

}  // namespace psim::kernel
