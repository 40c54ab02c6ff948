// A photon's velocity is c times its direction, so that all geometry serves both kinds of particle. Its
// electric field takes the place of the spin: a unit vector, or 0 if the photon is unpolarised.
//
// The constants are McXtrace's (CODATA 2006), so that both codes bin the same ray alike.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

inline constexpr double kLightSpeed = 299792458;                   // m/s
inline constexpr double kWavenumberPerEnergy = 0.506773091264796;  // 1/angstrom per keV
inline constexpr double kEnergyPerWavenumber = 1.97326972808327;   // keV per 1/angstrom
inline constexpr double kElectronRadius = 2.8179402894e-5;         // angstrom
inline constexpr double kElementaryCharge = 1.602176487e-19;       // C
inline constexpr double kElectronMass = 9.10938291e-31;            // kg
inline constexpr double kFineStructure = 7.2973525698e-3;
inline constexpr double kAngstromsPerMetre = 1e10;

// Returns the energy in keV.
template <class R>
PSIM_FN R photon_energy(const State<R>& ray) {
  return ray.wavenumber * Scalar<R>(kEnergyPerWavenumber);
}

template <class R>
PSIM_FN Vec3<R> photon_direction(const State<R>& ray) {
  return ray.velocity * R(1 / kLightSpeed);
}

// Returns the wave vector in 1/angstrom.
template <class R>
PSIM_FN Vec3<R> wave_vector(const State<R>& ray) {
  return photon_direction(ray) * ray.wavenumber;
}

template <class R>
PSIM_FN void set_wave_vector(State<R>& ray, const Vec3<R>& vector) {
  ray.wavenumber = length(vector);
  ray.velocity = vector * (R(kLightSpeed) / ray.wavenumber);
}

// The phase grows with the time of flight. A ray stores only the rest, so that flying costs nothing more.
template <class R>
PSIM_FN R phase_of_flight(const State<R>& ray) {
  return ray.wavenumber * ray.time * Scalar<R>(kLightSpeed * kAngstromsPerMetre);
}

// Returns the phase in radians, which is 5e12 after 100 m at 10 keV.
template <class R>
PSIM_FN R photon_phase(const State<R>& ray) {
  return ray.phase_shift + phase_of_flight(ray);
}

// The ray must have its wavenumber and its time already.
template <class R>
PSIM_FN void set_photon_phase(State<R>& ray, const R& phase) {
  ray.phase_shift = phase - phase_of_flight(ray);
}

}  // namespace psim::kernel
