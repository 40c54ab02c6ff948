// The unit conversions are McStas's (CODATA 2002), so that both codes bin the same ray alike.
#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

inline constexpr double kSpeedPerWavenumber = 629.622368;     // m/s per 1/angstrom
inline constexpr double kWavenumberPerSpeed = 1.58825361e-3;  // 1/angstrom per m/s
inline constexpr double kSpeedPerRootEnergy = 437.393377;     // m/s per sqrt(meV)
inline constexpr double kEnergyPerSpeed2 = 5.22703725e-6;     // meV per (m/s)^2
inline constexpr double kSpeedTimesWavelength = 2 * kPi * kSpeedPerWavenumber;
inline constexpr double kThermalSpeed = 2200;  // Absorption cross-sections are quoted at this speed in m/s.
inline constexpr double kEarthGravity = 9.81;  // m/s^2

// Returns the wavelength in angstrom.
template <class R>
PSIM_FN R wavelength(const Vec3<R>& velocity) {
  return inverse_sqrt(dot(velocity, velocity)) * Scalar<R>(kSpeedTimesWavelength);
}

// Returns the energy in meV.
template <class R>
PSIM_FN R energy(const Vec3<R>& velocity) {
  return dot(velocity, velocity) * Scalar<R>(kEnergyPerSpeed2);
}

}  // namespace psim::kernel
