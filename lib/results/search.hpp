#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/results/sweep.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

// What `psim optimize` tried, and what it found.
struct Search {
  std::string expression;
  bool maximizes = true;
  std::uint64_t seed = 0;             // of every trial
  Sweep trials{.is_table = true};     // the values of the free parameters
  std::vector<double> merits;         // NaN where a trial failed
  std::optional<Estimate> confirmed;  // the merit of the best, with a fresh seed

  // The first of the best; none if all failed.
  std::optional<std::size_t> best() const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < merits.size(); ++i) {
      if (std::isnan(merits[i])) continue;
      if (!found || (maximizes ? merits[i] > merits[*found] : merits[i] < merits[*found])) found = i;
    }
    return found;
  }
};

}  // namespace psim
