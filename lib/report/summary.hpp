// A run's totals, for people.
#pragma once

#include <string>

#include "lib/run/result.hpp"

namespace psim {

// How the run was made and each monitor's total; with `losses`, then what entered each component and what
// was lost there to faults.
std::string summary_text(const RunResult& result, bool losses);

}  // namespace psim
