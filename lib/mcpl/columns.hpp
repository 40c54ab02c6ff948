#pragma once

#include <vector>

#include "lib/tally/monitor.hpp"

namespace psim::mcpl {

// Those that kernels/particles/particle_writer.hpp fills.
inline std::vector<EventColumn> particle_columns(bool with_spin, bool with_flags) {
  std::vector<EventColumn> columns = {{"x", "m"},    {"y", "m"},    {"z", "m"}, {"vx", "m/s"},
                                      {"vy", "m/s"}, {"vz", "m/s"}, {"t", "s"}};
  if (with_spin) columns.insert(columns.end(), {{"sx", "1"}, {"sy", "1"}, {"sz", "1"}});
  if (with_flags) columns.push_back({"flags", "1", true});
  return columns;
}

}  // namespace psim::mcpl
