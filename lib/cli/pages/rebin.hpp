#pragma once

#include <vector>

#include "lib/results/tally/monitor.hpp"

namespace psim::pages {

struct Rebinned {
  // On each axis, this many of the monitor's bins make one. The last new bin has fewer if they do not divide.
  std::vector<int> merged;
  std::vector<Sums> bins;
  // This is set if copies of a source ray hit several bins, so that merged squares lack their cross terms.
  bool errors_may_be_low = false;
};

Rebinned rebinned(const MonitorResult& monitor, std::size_t most_bins);

}  // namespace psim::pages
