// These monitors look at a source at the origin, and leave its rays alone.
#pragma once

#include <cmath>
#include <numbers>

#include "tests/support/run.hpp"

namespace psim::test {

// The monitor lies in the absolute plane z = `distance`.
inline std::string source_probe(const std::string& name, const std::string& type, const std::string& keys,
                                double distance = 1) {
  return component(
      name, type,
      keys + "relative = 'absolute'\nrestore_neutron = 1\nat = [0, 0, " + std::to_string(distance) + "]\n");
}

// The monitor is called "all".
inline std::string whole_beam_probe() {
  return source_probe("all", "Monitor", "xwidth = 1000\nyheight = 1000\n");
}

// The monitor is called "spectrum", and spans 1 to 9 angstrom.
inline std::string wavelength_probe() {
  return source_probe("spectrum", "L_monitor", "xwidth = 1\nyheight = 1\nnL = 40\nLmin = 1\nLmax = 9\n");
}

// Returns the integral of the cosine over the directions in which a point sees a centred rectangle.
inline double projected_solid_angle(double width, double height, double distance) {
  const auto part = [&](double a, double b) {
    const double slant = std::hypot(a / 2, distance);
    return a / slant * std::atan(b / 2 / slant);
  };
  return part(width, height) + part(height, width);
}

inline double normal_density(double x, double mean, double deviation) {
  return std::exp(-std::pow((x - mean) / deviation, 2) / 2) / (deviation * std::sqrt(2 * std::numbers::pi));
}

inline double normal_share_below(double deviations) {
  return std::erfc(-deviations / std::numbers::sqrt2) / 2;
}

// Returns the flux per angstrom, of a total of 1.
inline double maxwellian_flux(double wavelength, double temperature) {
  const double scale = 949 / temperature;
  return 2 * scale * scale * std::pow(wavelength, -5) * std::exp(-scale / (wavelength * wavelength));
}

}  // namespace psim::test
