// The ideal devices and the monitors of polarisation share these parameters.
#pragma once

#include <fmt/core.h>

#include "lib/components/arguments.hpp"

namespace psim {

inline Vector read_spin_axis(const Arguments& arguments, const std::string& prefix) {
  const Vector axis = arguments.vector(prefix);
  if (length(axis) == 0)
    arguments.refuse(prefix + 'y', fmt::format("{0}x, {0}y and {0}z are all 0. Give a direction.", prefix));
  return normalized(axis);
}

inline ParameterTypes spin_axis_parameters() {
  return {
      {"mx", "1", 0.0, kAny,
       "x of the direction along which the spin is measured; only the direction counts"},
      {"my", "1", 0.0, kAny, "y of that direction"},
      {"mz", "1", 0.0, kAny, "z of that direction"},
  };
}

inline ParameterTypes spin_window_parameters() {
  return {{"xwidth", "m", 0.1, kPositive, "Width"}, {"yheight", "m", 0.1, kPositive, "Height"}};
}

}  // namespace psim
