#pragma once

#include <cmath>

#include "kernels/choppers/rotor_clock.hpp"

namespace psim {

// The clock runs at `rate` cycles per second, and its phase is 0 once `lag` cycles have passed.
inline kernel::RotorClock<double> make_rotor_clock(double rate, double lag) {
  const double coarse = static_cast<float>(rate);
  return {coarse, rate - coarse, lag - std::round(lag)};
}

}  // namespace psim
