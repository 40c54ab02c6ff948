#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Rates of exponential attenuation are interactions per second of flight: a macroscopic cross-section times
// the speed. Absorption goes as 1/v, so its rate is the same for every neutron.
template <class R>
struct Rates {
  R scattering, absorption;

  PSIM_FN R total() const { return scattering + absorption; }
  PSIM_FN R albedo() const { return scattering / total(); }
  PSIM_FN R transmission(const R& duration) const { return exp(-total() * duration); }
  // Returns one minus the transmission, without cancellation in a thin sample.
  PSIM_FN R interaction(const R& duration) const { return -expm1(-total() * duration); }
  // Returns how long it takes until this fraction of the neutrons has interacted.
  PSIM_FN R duration_for(const R& fraction) const { return -log1p(-fraction) / total(); }
};

// Makes a uniform number that turned out to be below `limit` uniform in (0, 1) again. That saves a draw.
template <class R>
PSIM_FN R stretched(const R& uniform, const R& limit) {
  return min(uniform / limit, R(Scalar<R>(sizeof(Scalar<R>) == 8 ? 1 - 0x1p-53 : 1 - 0x1p-24)));
}

}  // namespace psim::kernel
