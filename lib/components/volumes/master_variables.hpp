// A master's `extend` reads what has happened to the ray under McStas's names, which are uservars here.
#pragma once

#include <string>
#include <vector>

#include "lib/components/component_type.hpp"
#include "lib/script/program.hpp"

namespace psim::volumes {

inline constexpr std::string_view kOrderVariable = "number_of_scattering_events",
                                  kVolumeCounts = "scattered_flag", kProcessCounts = "scattered_flag_VP",
                                  kLastVolume = "current_volume", kLoggerFlags = "logger_conditional_extend";
// The loggers of scattering have so many flags, and those of absorption as many after them.
inline constexpr int kFlagsOfEachKind = 8;

struct ScriptedComponent {
  const ComponentType* type;
  std::optional<script::Source> extend;
};

// Declares those of the variables that a master's `extend` names.
void declare_master_variables(const std::vector<ScriptedComponent>& components, script::Program& scripts);

// Returns the first cell of such a variable and their number, or -1 and 0 if it is not declared.
std::pair<int, int> cells_of_variable(const script::Program& scripts, std::string_view name);

}  // namespace psim::volumes
