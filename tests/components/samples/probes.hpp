// These monitors see rays that leave a sample or crystal in any direction. Their frame is the absolute one.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "tests/support/run.hpp"

namespace psim::test {

// Adds up the rays near the origin for which the condition holds, and leaves them alone.
inline std::string count_where(const std::string& name, const std::string& condition) {
  return component(
      name, "PSD_monitor_4PI",
      "relative = 'absolute'\nradius = 5\nnx = 1\nny = 1\nrestore_neutron = 1\nwhen = '" + condition + "'\n");
}

// The monitor "histogram" bins any expression, disguised as a time of flight. It must come last.
inline std::string histogram_of(const std::string& expression, double low, double high) {
  return component("disguise", "Arm",
                   "relative = 'absolute'\nextend = 't = 1e-6 * (" + expression +
                       "); x = y = z = vx = vy = 0; vz = 1000;'\n") +
         component("histogram", "TOF_monitor", fmt::format("nt = 40\ntmin = {}\ntmax = {}\n", low, high));
}

// This is Chandrasekhar's H-function for isotropic scattering, at the cosine c.
inline double h_function(double albedo, double c) {
  const auto integrand = [&](double angle) {
    return std::log(1 - albedo * angle / std::tan(angle)) /
           (std::pow(std::cos(angle), 2) + std::pow(c * std::sin(angle), 2));
  };
  return std::exp(-c / std::numbers::pi * integrate(integrand, 0, std::numbers::pi / 2, 400));
}

// These are the values of an instrument's parameters, as on a command line.
using Settings = std::map<std::string, double>;

inline RunOptions options_with(const Settings& settings, std::uint64_t ncount,
                               Precision precision = Precision::kDouble) {
  RunOptions chosen = options(ncount);
  for (const auto& [name, value] : settings) chosen.assignments.push_back({name, fmt::format("{}", value)});
  chosen.precision = precision;
  return chosen;
}

// Returns a [parameters] table. All its numbers are floating-point.
inline std::string parameter_table(const Settings& defaults) {
  std::string table = "[parameters]\n";
  for (const auto& [name, value] : defaults) table += fmt::format("{} = {:e}\n", name, value);
  return table;
}

}  // namespace psim::test
