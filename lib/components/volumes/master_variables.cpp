#include "lib/components/volumes/master_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lib/components/volumes/family.hpp"
#include "lib/script/uservars.hpp"

namespace psim::volumes {

void declare_master_variables(const std::vector<ScriptedComponent>& components, script::Program& scripts) {
  std::set<std::string, std::less<>> named;
  Location where;
  int regions = 1, processes = 1;
  for (const auto& [type, extend] : components) {
    regions += is_volume(*type) ? 1 : 0;
    processes += is_process(*type) ? 2 : 0;  // A powder or crystal may have an incoherent part.
    if (!is_master(*type) || !extend) continue;
    for (const std::string& name : script::names_in(*extend)) named.insert(name);
    where = extend->where;
  }
  const auto declare = [&](std::string_view name, const std::string& sizes) {
    scripts.declare_uservar({fmt::format("int {}{}", name, sizes), where});
  };
  for (const auto& [name, sizes] : {std::pair{kOrderVariable, std::string()},
                                    {kLastVolume, ""},
                                    {kVolumeCounts, fmt::format("[{}]", regions)},
                                    {kProcessCounts, fmt::format("[{}][{}]", regions, processes)}}) {
    if (named.contains(name)) declare(name, sizes);
  }
  const auto names_flags = [](const std::string& name) {
    return name.find(kLoggerFlags) != std::string::npos;
  };
  if (std::ranges::none_of(named, names_flags)) return;
  for (const std::string_view prefix : {"", "abs_"})
    declare(fmt::format("{}{}", prefix, kLoggerFlags), fmt::format("[{}]", kFlagsOfEachKind));
}

std::pair<int, int> cells_of_variable(const script::Program& scripts, std::string_view name) {
  for (const script::UservarInC& variable : script::uservars_in_c(scripts)) {
    if (variable.name == name && variable.scalars.front().type == "int")
      return {variable.scalars.front().cell, static_cast<int>(variable.scalars.size())};
  }
  return {-1, 0};
}

}  // namespace psim::volumes
