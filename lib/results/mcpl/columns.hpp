#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "lib/results/tally/monitor.hpp"

namespace psim::mcpl {

// Returns the columns that kernels/particles/particle_writer.hpp fills.
inline std::vector<EventColumn> particle_columns(bool with_spin, bool with_flags) {
  std::vector<EventColumn> columns = {{"x", "m"},    {"y", "m"},    {"z", "m"}, {"vx", "m/s"},
                                      {"vy", "m/s"}, {"vz", "m/s"}, {"t", "s"}};
  if (with_spin) columns.insert(columns.end(), {{"sx", "1"}, {"sy", "1"}, {"sz", "1"}});
  if (with_flags) columns.push_back({"flags", "1", true});
  return columns;
}

inline bool has_column(const MonitorLayout& layout, std::string_view name) {
  return std::ranges::count(layout.columns, name, &EventColumn::name) > 0;
}

}  // namespace psim::mcpl
