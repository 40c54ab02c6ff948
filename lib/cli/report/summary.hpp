// A run's totals, for people.
#pragma once

#include <string>

#include "lib/results/overview.hpp"

namespace psim {

// How the run was made and each monitor's total; with `losses`, then what entered each component and what
// was lost there to faults.
std::string summary_text(const RunResult& result, bool losses);
std::string loss_table(const RunResult& result);

// The totals of a sweep, with a line for each point that was tried, and the last few monitors.
std::string sweep_text(const Overview& overview);

std::string search_text(const Search& search);

}  // namespace psim
