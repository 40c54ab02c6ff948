// The parameters that monitors share.
#pragma once

#include "lib/components/component_type.hpp"

namespace psim {

inline constexpr ParameterType kRestoreParameter{"restore_neutron", "1", 0.0, Domain::kFlag,
                                                 "Leave every ray as it was before the monitor"};

inline ParameterTypes monitor_parameters() {
  return {
      kRestoreParameter,
      {"filename", "", "", Domain::kText, "No effect: outputs are named after the component"},
      {"nowritefile", "1", 0.0, Domain::kFlag, "No effect: every monitor is recorded"},
  };
}

}  // namespace psim
