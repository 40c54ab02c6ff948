#pragma once

#include <fmt/core.h>

#include <array>

#include "lib/base/placement.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

// Returns the TOML that places a component on the absolute z axis.
inline std::string on_axis(double z, double yaw = 0) {
  return fmt::format("relative = 'absolute'\nat = [0, 0, {}]\nrotated = [0, {}, 0]\n", z, yaw);
}

// Returns a beam like `beam`, with this spin.
inline std::string polarised_beam(double wavelength, const Vector& spin, const std::string& script = "") {
  return beam(wavelength, script) +
         component("setter", "Set_pol", fmt::format("px = {}\npy = {}\npz = {}", spin.x, spin.y, spin.z));
}

// Returns a Monitor of this name and three Pol_monitors, with x, y and z after the name. They change no ray.
inline std::string spin_probes(const std::string& name, const std::string& place, double width = 1,
                               double height = 1) {
  const std::string keys = fmt::format("xwidth = {}\nyheight = {}\nrestore_neutron = 1\n", width, height);
  std::string toml = component(name, "Monitor", keys + place);
  for (const char axis : {'x', 'y', 'z'})
    toml += component(name + axis, "Pol_monitor", fmt::format("{}m{} = 1", keys, axis));
  return toml;
}

inline ::testing::AssertionResult has_spin(const Outcome& outcome, const std::string& name,
                                           const Vector& expected, double tolerance) {
  const Vector spin{outcome.intensity(name + 'x').value, outcome.intensity(name + 'y').value,
                    outcome.intensity(name + 'z').value};
  if (outcome.rays(name) > 0 && length(spin - expected) <= tolerance) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fmt::format("{} rays have ({}, {}, {}), not ({}, {}, {})", outcome.rays(name), spin.x, spin.y,
                        spin.z, expected.x, expected.y, expected.z);
}

}  // namespace psim::test
