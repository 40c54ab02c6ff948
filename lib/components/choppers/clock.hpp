#pragma once

#include "lib/components/arguments.hpp"

namespace psim {

// A chopper that sets the rays' times calls this, because a spin in a field precesses for that time too.
inline void warn_of_setting_clock_in_field(const Arguments& arguments) {
  if (arguments.names_of_type("Pol_Bfield").empty()) return;
  arguments.warn(
      "this sets the rays' times, so spins come out wrong if it stands in a field. End the field before it.");
}

}  // namespace psim
