// Exponential attenuation along one path through a material.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Interactions per second of flight: a macroscopic cross-section times the speed. Absorption goes as 1/v, so
// its rate is the same for every neutron.
template <class T>
struct Rates {
  T scattering, absorption;

  PSIM_FN T total() const { return scattering + absorption; }
  PSIM_FN T albedo() const { return scattering / total(); }
  PSIM_FN T transmission(T duration) const { return exp(-total() * duration); }
  // One minus the transmission, exact also for the thinnest sample.
  PSIM_FN T interaction(T duration) const { return -expm1(-total() * duration); }
  // How long it takes until this fraction of the neutrons has interacted.
  PSIM_FN T duration_for(T fraction) const { return -log1p(-fraction) / total(); }
};

// A uniform number that turned out to be below `limit`, made uniform in (0, 1) again. That saves a draw.
template <class T>
PSIM_FN T stretched(T uniform, T limit) {
  return min(uniform / limit, T(sizeof(T) == 8 ? 1 - 0x1p-53 : 1 - 0x1p-24));
}

}  // namespace psim::kernel
