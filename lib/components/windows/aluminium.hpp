#pragma once

namespace psim {

inline constexpr double kAluminiumLattice = 4.0496;  // Å

// Returns the attenuation in 1/m, by absorption and all scattering, of polycrystalline aluminium at room
// temperature. The wavelength is in Å.
double aluminium_attenuation(double wavelength);

}  // namespace psim
