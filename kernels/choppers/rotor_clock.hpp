#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Gives the phase of something that turns steadily, in cycles.
template <class T>
struct RotorClock {
  T rate, rate_remainder;  // The cycles/s are split into what a float holds, and the rest.
  T lag;                   // This many cycles, within a half of 0, pass before the phase is 0.

  // Returns the phase less a whole number. The fused product is not rounded until that has been taken off, so
  // that a late ray loses no more digits than its clock has lost already.
  template <class R>
  PSIM_FN R phase_at(const R& time) const {
    return fma(time, R(rate), -floor(time * rate)) + time * rate_remainder - lag;
  }
};

// Returns the distance from the nearest whole number.
template <class R>
PSIM_FN R cycles_off(const R& phase) {
  return abs(phase - floor(phase + Scalar<R>(0.5)));
}

}  // namespace psim::kernel
