#pragma once

#include <vector>

#include "lib/results/tally/monitor.hpp"

namespace psim::pages {

struct Rebinned {
  // For each axis, how many of the monitor's bins make one. The last has fewer if that does not divide them.
  std::vector<int> merged;
  std::vector<Sums> bins;
  // Copies of a source ray have hit several bins, so that the squares of merged ones lack their cross terms.
  bool errors_may_be_low = false;
};

// Into at most so many bins.
Rebinned rebinned(const MonitorResult& monitor, std::size_t most_bins);

}  // namespace psim::pages
