// This gathers the data for the page of `psim view`, and web/view/ draws them.
#pragma once

#include <string>

#include "lib/cli/pages/sample_rays.hpp"

namespace psim::pages {

// Warns if it finds too few rays.
void write_view_page(const Simulation& simulation, const RaySearch& search, const std::string& output,
                     bool force);

}  // namespace psim::pages
