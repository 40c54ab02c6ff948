#pragma once

#include <string>

#include "lib/results/export/result_source.hpp"

namespace psim {

// Writes MONITOR.csv for each monitor, with a line for each bin or event, and all-totals.csv with a line for
// each point. The folder must exist.
void write_csv(const std::string& folder, bool replace, const ResultSource& source);

}  // namespace psim
