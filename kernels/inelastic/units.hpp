#pragma once

#include "kernels/core/neutron.hpp"

namespace psim::kernel {

inline constexpr double kKelvinPerMeV = 11.605;
// This converts k^2 in 1/angstrom^2 to meV.
inline constexpr double kMeVPerWavenumber2 = kEnergyPerSpeed2 * kSpeedPerWavenumber * kSpeedPerWavenumber;

}  // namespace psim::kernel
