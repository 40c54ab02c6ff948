#pragma once

#include "lib/results/export/mccode_dataset.hpp"

namespace psim::mccode {

inline constexpr const char* kTextFormat = "McCode with text headers";

// Returns a line for each field, which starts with `lead`.
std::string lines_of(const Header& header, std::string_view lead);

// Writes a file for each dataset, and then mccode.sim.
void write_text(const std::string& folder, bool replace, const ResultSource& source, std::size_t point,
                const RunResult& result, const std::vector<Dataset>& datasets);

}  // namespace psim::mccode
