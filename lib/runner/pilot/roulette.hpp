#pragma once

#include <functional>

#include "lib/runner/pilot/pilot.hpp"

namespace psim {

struct RouletteStudy {
  std::uint64_t budget = kSearchBudget;
  // If this is set, each region of a tally's bins is guarded as a whole tally would be. No ray then plays
  // ahead of a monitor that the pilot has hardly seen.
  std::function<int(int tally, int bin)> region_of{};
};

// Sets the weight below which rays play Russian roulette after each link, as this share of the typical
// weight. The variance of a monitor's total then grows by less than twice that share.
void settle_roulette(Chain& chain, double share, const RouletteStudy& study = {});

}  // namespace psim
