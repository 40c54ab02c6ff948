// The page of `psim plot`. This gathers its data, and web/plot/ draws them.
#pragma once

#include <string>
#include <vector>

namespace psim::pages {

// Of these monitors, or if none is named of all. Beyond `most_bins`, bins are merged and points left out.
void write_plot_page(const std::vector<std::string>& paths, const std::vector<std::string>& monitors,
                     std::size_t most_bins, const std::string& output, bool force);

}  // namespace psim::pages
