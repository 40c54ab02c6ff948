#pragma once

#include <cmath>
#include <initializer_list>

#include "lib/components/arguments.hpp"

namespace psim {

// For the limits, in degrees, of an angle about the y axis.
inline void object_to_angles_beyond_half_turn(const Arguments& arguments,
                                              std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::abs(arguments.number(name)) <= 180) continue;
    arguments.object_to(
        name, "angles run from -180 to 180, so the part beyond has no effect. Turn the component instead.");
  }
}

}  // namespace psim
