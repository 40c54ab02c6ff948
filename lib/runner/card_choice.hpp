// Which GPUs each rank uses, and what is said when it can use none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/engine/ranks/ranks.hpp"
#include "lib/instrument/run_options.hpp"

namespace psim {

// For all ranks to call. The ordinal for each of this rank's GPU workers: empty if other ranks use all its
// cards, and none if it traces on the CPU. An InputError if a GPU was asked for, or allocated, and none
// works.
std::optional<std::vector<int>> choose_cards(const RunOptions& options, const Ranks& ranks);

// From the cards that each rank could use, those that it does. Each goes to the rank that has fewest so far,
// and the first to rank 0.
using CardNames = std::vector<std::string>;
std::vector<CardNames> deal_cards(const std::vector<CardNames>& wanted);

}  // namespace psim
