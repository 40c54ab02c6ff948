// Shares out the bins that a page may hold, so that it stays quick to open.
#pragma once

#include <cstddef>
#include <vector>

namespace psim::pages {

// What the monitors of one name would put on the page.
struct Demand {
  struct Histogram {
    std::size_t bins, points;  // it comes once for each point of a sweep
  };
  std::vector<Histogram> histograms;
};

struct Allowance {
  std::size_t bins;        // the most that one histogram may keep
  double share_of_points;  // at which it is on the page
};

// One for each demand. Small ones are met in full, and the others get equal parts of what is left. Those lose
// bins first, down to what still makes a picture, and then points.
std::vector<Allowance> share_out(const std::vector<Demand>& demands, std::size_t most_bins);

// That share of them, evenly spaced from the first to the last.
std::vector<std::size_t> thinned(const std::vector<std::size_t>& points, double share);

}  // namespace psim::pages
