#pragma once

#include <string>
#include <vector>

#include "lib/cli/validate/run_case.hpp"

namespace psim {

// Returns true if every case passes, and some case agrees.
bool suite_passes(const std::vector<CaseResult>& results);

// Returns a row for each monitor, then a row for each case, then the reasons.
std::string validation_text(const std::vector<CaseResult>& results);

std::string validation_json(const std::vector<CaseResult>& results);

}  // namespace psim
