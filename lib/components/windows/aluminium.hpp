#pragma once

namespace psim {

inline constexpr double kAluminiumLattice = 4.0496;  // Å

// In 1/m, of polycrystalline aluminium at room temperature for a wavelength in Å: absorption, and all
// scattering.
double aluminium_attenuation(double wavelength);

}  // namespace psim
