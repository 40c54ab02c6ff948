// This gathers the data for the page of `psim plot`, and web/plot/ draws them.
#pragma once

#include <string>
#include <vector>

namespace psim::pages {

// Plots the named monitors, or all if none is named. Beyond `most_bins`, bins are merged and points left out.
void write_plot_page(const std::vector<std::string>& paths, const std::vector<std::string>& monitors,
                     std::size_t most_bins, const std::string& output, bool force);

}  // namespace psim::pages
