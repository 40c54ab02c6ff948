#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "lib/base/particle.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim::mcpl {

// Returns the columns that kernels/particles/particle_writer.hpp fills.
inline std::vector<EventColumn> particle_columns(psim::Particle particle, bool with_spin, bool with_flags) {
  std::vector<EventColumn> columns = {{"x", "m"},    {"y", "m"},    {"z", "m"}, {"vx", "m/s"},
                                      {"vy", "m/s"}, {"vz", "m/s"}, {"t", "s"}};
  if (with_spin) columns.insert(columns.end(), {{"sx", "1"}, {"sy", "1"}, {"sz", "1"}});
  if (particle == psim::Particle::kXray) {
    for (EventColumn& column : columns) {
      if (column.name[0] == 'v') column = {'k' + column.name.substr(1), "1/angstrom"};
      if (column.name[0] == 's') column.name[0] = 'E';
    }
  }
  if (with_flags) columns.push_back({"flags", "1", true});
  return columns;
}

inline bool has_column(const MonitorLayout& layout, std::string_view name) {
  return std::ranges::count(layout.columns, name, &EventColumn::name) > 0;
}

inline bool has_polarisation(const MonitorLayout& layout) {
  return has_column(layout, "sx") || has_column(layout, "Ex");
}

}  // namespace psim::mcpl
