#pragma once

#include "kernels/core/neutron.hpp"

namespace psim::kernel {

inline constexpr double kKelvinPerMeV = 11.605;
// In meV per 1/angstrom^2.
inline constexpr double kMeVPerWavenumber2 = kEnergyPerSpeed2 * kSpeedPerWavenumber * kSpeedPerWavenumber;

}  // namespace psim::kernel
