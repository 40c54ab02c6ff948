// The tests of guides share these helpers.
#pragma once

#include <fmt/core.h>

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

inline double speed_of(double wavelength) { return kernel::kSpeedTimesWavelength / wavelength; }

// Returns a monitor whose intensity is the sum of weight times this expression, over the rays at its plane.
inline std::string probe(const std::string& name, double z, const std::string& expression) {
  const std::string place = fmt::format("at = [0, 0, {}]\nrelative = 'absolute'\n", z);
  return component(name + "_weigh", "Slit",
                   place + "radius = 9\nextend = 'kept = p; p *= " + expression + ";'") +
         component(name, "Monitor", "xwidth = 9\nyheight = 9\nextend = 'p = kept;'");
}

inline Outcome run_guide(const std::string& components, std::uint64_t ncount = 100, bool gravity = false) {
  RunOptions run_options = options(ncount);
  run_options.gravity = gravity;
  return run("[instrument]\nuservars = ['kept']\n" + components, run_options);
}

// This is the standard curve, written out as the literature has it.
inline double supermirror(double q, double r0, double qc, double alpha, double m, double w) {
  return q <= qc ? r0 : r0 / 2 * (1 - std::tanh((q - m * qc) / w)) * (1 - alpha * (q - qc));
}

}  // namespace psim::test
