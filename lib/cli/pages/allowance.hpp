// This shares out the bins that a page may hold, so that the page stays quick to open.
#pragma once

#include <cstddef>
#include <vector>

namespace psim::pages {

// A Demand is what the monitors of one name would put on the page.
struct Demand {
  struct Histogram {
    std::size_t bins, points;  // A histogram appears once for each point of a sweep.
  };
  std::vector<Histogram> histograms;
};

struct Allowance {
  std::size_t bins;        // One histogram may keep this many bins.
  double share_of_points;  // A histogram is shown at this share of the sweep's points.
};

// Returns an allowance for each demand. Small demands are met in full, and the others get equal parts of what
// is left. Those lose bins first, down to what still makes a picture, and then points.
std::vector<Allowance> share_out(const std::vector<Demand>& demands, std::size_t most_bins);

// Returns that share of the points, evenly spaced from the first to the last.
std::vector<std::size_t> thinned(const std::vector<std::size_t>& points, double share);

}  // namespace psim::pages
