#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/results/sweep.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

// This records what `psim optimize` tried, and what it found.
struct Search {
  std::string expression;
  bool maximizes = true;
  std::uint64_t seed = 0;             // Every trial has this seed.
  Sweep trials{.is_table = true};     // The table holds the values of the free parameters.
  std::vector<double> merits;         // A trial that failed has NaN.
  std::optional<Estimate> confirmed;  // This is the best trial's merit with a fresh seed.

  // Returns the first of the best trials, or nullopt if all failed.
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
