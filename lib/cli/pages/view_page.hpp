// This gathers the data for the page of `psim view`, and web/view/ draws them.
#pragma once

#include "lib/cli/options.hpp"
#include "lib/cli/pages/page.hpp"
#include "lib/runner/simulation.hpp"

namespace psim::pages {

// `asked` holds the options that the user gave for the page, without those of the file's [run], which are
// meant for runs. Warns if too few rays are found.
Json view_data(const Simulation& simulation, const Request& asked);

}  // namespace psim::pages
