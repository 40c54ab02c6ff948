// The tests of X-rays share these.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/run.hpp"

namespace psim::test::xray {

using std::numbers::pi;
using ::testing::HasSubstr;

inline constexpr const char* kHeading = "[instrument]\nparticle = 'xray'\nuservars = ['kept']\n";
inline constexpr double kCopperLine = 8.04778;              // keV
inline constexpr double kEnergyTimesWavelength = 12.39842;  // keV angstrom
inline constexpr double kClassicalRadius = 2.81794e-5;      // angstrom

// Returns the start of an instrument that emits one unpolarised photon a second along z, with this energy in
// keV. `script` may then change it.
inline std::string photons(double energy, const std::string& script = "") {
  return kHeading +
         component("beam", "Source_div", fmt::format("E0 = {}\nextend = '''{};'''", energy, script));
}

// This counts every ray where it is, or those for which the condition holds.
inline std::string counter(const std::string& name, const std::string& condition = "1") {
  return component(name, "Monitor_nD", fmt::format("options = 'previous'\nwhen = '{}'", condition));
}

// Published constants differ among themselves by some share, which adds to the statistical tolerance.
inline ::testing::AssertionResult within(double share, const Estimate& measured, double expected) {
  if (std::abs(measured.value - expected) <= share * std::abs(expected) + 4.5 * measured.error)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << measured.value << " +- " << measured.error << " is not " << expected;
}

}  // namespace psim::test::xray
