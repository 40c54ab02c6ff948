// This is a broad, even beam for apertures to cut.
#pragma once

#include "tests/support/run.hpp"

namespace psim::test {

// The beam has 1/s of 4 angstrom, along z over 0.1 m by 0.1 m. `script` may then change it.
inline std::string flood(const std::string& script = "") {
  return beam(4, "x = 0.1 * (rand01() - 0.5); y = 0.1 * (rand01() - 0.5);" + script);
}

// Returns what gets through a component 1 m into that beam, to a monitor "after" 1 m further on.
inline Outcome flood_through(const std::string& type, const std::string& keys,
                             const RunOptions& settings = options(), const std::string& script = "") {
  return run(flood(script) + component("aperture", type, "at = [0, 0, 1]\n" + keys) +
                 component("after", "Monitor", "at = [0, 0, 1]\nxwidth = 1\nyheight = 1\n"),
             settings);
}

inline RunOptions aperture_options(Precision precision, bool gravity = false) {
  RunOptions settings = in_precision(precision);
  settings.gravity = gravity;
  return settings;
}

}  // namespace psim::test
