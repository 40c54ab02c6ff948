#pragma once

#include <string>

#include "lib/run/result.hpp"

namespace psim {

// All that OutputFile wrote, but the rows of event lists. An InputError if the file is missing, damaged,
// not psim's, or of a newer layout.
RunResult read_result(const std::string& path);

}  // namespace psim
