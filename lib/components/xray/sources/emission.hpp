// All sources of X-rays but the tube share these parameters.
#pragma once

#include "kernels/xray/sources.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim::xray {

// Returns E0, dE, phase and randomphase.
ParameterTypes energy_parameters();

// In McXtrace, dlambda is the whole width of a flat band for some types, and half of it for others.
enum class WavelengthSpread { kWhole, kHalf };
ParameterTypes wavelength_parameters(WavelengthSpread spread);

// Returns gauss and spectrum_file.
ParameterTypes spectrum_parameters();

// Reads the band of E0 and dE, and the phase. The flux is 1.
kernel::Emission<double> read_energies(const Arguments& arguments, double centre);

// Reads a band of energies or of wavelengths, which is normal if `is_normal` is set.
kernel::Emission<double> read_band(const Arguments& arguments, WavelengthSpread spread, bool is_normal);

// Gives a band the range and the weights of a table.
void use_spectrum(const Arguments& arguments, const std::vector<double>& places,
                  const std::vector<double>& weights, kernel::Emission<double>& emission);

// Reads the parameters of all three lists.
kernel::Emission<double> read_emission(const Arguments& arguments);

}  // namespace psim::xray
