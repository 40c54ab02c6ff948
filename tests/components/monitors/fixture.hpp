// The tests of monitors share these helpers.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "tests/support/run.hpp"

namespace psim::test {

// Returns a component that stands this far along z.
inline std::string placed(const std::string& name, const std::string& type, double z,
                          const std::string& keys) {
  return component(name, type, fmt::format("at = [0, 0, {}]\nrelative = \"absolute\"\n{}\n", z, keys));
}

inline std::string nd_monitor(const std::string& name, const std::string& words, double z = 1,
                              const std::string& keys = "xwidth = 2\nyheight = 2") {
  return placed(name, "Monitor_nD", z, fmt::format("options = \"{}\"\n{}", words, keys));
}

// The beam runs along z, and is uniform over 2 by 2 cm and from 2 to 6 angstrom.
inline std::string white_beam(const std::string& script = "") {
  return beam(1, "x = 0.01 * randpm1(); y = 0.01 * randpm1(); vz /= 2 + 4 * rand01();" + script);
}

// The rays leave the origin evenly in all directions, at 1000 m/s.
inline std::string isotropic_beam() {
  return beam(1,
              "double c = randpm1(), a = 2 * PI * rand01(), s = sqrt(1 - c * c); vx = 1000 * s * sin(a); vy "
              "= 1000 * c; vz = 1000 * s * cos(a);");
}

// Returns the number of the one bin that holds rays, or -1 if there is no such bin.
inline int only_bin(const MonitorResult& monitor) {
  const auto holds_all = [&](const Sums& bin) { return bin.rays > 0 && bin.rays == monitor.total.rays; };
  const auto found = std::find_if(monitor.bins.begin(), monitor.bins.end(), holds_all);
  return found == monitor.bins.end() ? -1 : static_cast<int>(found - monitor.bins.begin());
}

}  // namespace psim::test
