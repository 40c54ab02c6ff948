#pragma once

#include <string>
#include <vector>

#include "lib/cli/validate/suite.hpp"

namespace psim {

// Returns a case for each line of a .jsonl table of totals, whose instruments lie below `folder`.
std::vector<Case> read_totals_table(const std::string& path, const std::string& folder);

}  // namespace psim
