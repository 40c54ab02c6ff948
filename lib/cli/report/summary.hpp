// These functions describe a run's totals for people.
#pragma once

#include <string>

#include "lib/results/overview.hpp"

namespace psim {

// Tells how the run was made, and each monitor's total. With `losses`, it adds what entered each component
// and what was lost there to faults.
std::string summary_text(const RunResult& result, bool losses);
std::string loss_table(const RunResult& result);

// Returns a line for each point of a sweep that was tried, with the totals of the last few monitors.
std::string sweep_text(const Overview& overview);

std::string search_text(const Search& search);

}  // namespace psim
