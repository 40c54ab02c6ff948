#pragma once

#include "lib/cli/options.hpp"
#include "lib/nexus/output_file.hpp"

namespace psim {

// Loads what the file at the output's path holds. An InputError unless the request can continue its rays.
void take_up(OutputFile& output, const Request& request);

// `difference` is what this run has, such as "another instrument".
[[noreturn]] void refuse_to_resume(const std::string& path, const std::string& difference);

}  // namespace psim
