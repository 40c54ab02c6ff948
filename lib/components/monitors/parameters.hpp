// The monitors share these parameters.
#pragma once

#include "lib/base/particle.hpp"
#include "lib/components/component_type.hpp"

namespace psim {

inline constexpr ParameterType kRestoreParameter{"restore_neutron", "1", 0.0, kFlag,
                                                 "Leave every ray as it was before the monitor"};
constexpr std::string_view restore_parameter_of(Particle particle) {
  return particle == Particle::kNeutron ? kRestoreParameter.name : "restore_xray";
}

inline constexpr ParameterType kFilenameParameter{
    "filename", "", "", kText,
    "Names the file in McStas's formats; psim's own output is named after the component"};
inline constexpr ParameterType kNoWriteParameter{"nowritefile", "1", 0.0, kFlag,
                                                 "Leaves the monitor out of McStas's formats"};

inline constexpr ParameterType kHistoryParameter = not_in_mcstas(
    {"by_history", "1", 0.0, kFlag, "Adds an output for each history that a ray can have in the volumes"});

inline ParameterTypes monitor_parameters() {
  return {kRestoreParameter, kFilenameParameter, kNoWriteParameter, kHistoryParameter};
}

}  // namespace psim
