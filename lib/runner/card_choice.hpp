// This file chooses the GPUs of each rank, and says why if a rank can use none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/engine/ranks/ranks.hpp"
#include "lib/instrument/run_options.hpp"

namespace psim {

// All ranks must call this. It returns this rank's GPU ordinals: an empty list if other ranks use all its
// cards, or nullopt for the CPU. It throws an InputError if a GPU was asked for or allocated, and none works.
std::optional<std::vector<int>> choose_cards(const RunOptions& options, const Ranks& ranks);

// assign_cards divides the cards among the ranks that could use them. Each card goes to the rank that has
// fewest so far, and the first goes to rank 0.
using CardNames = std::vector<std::string>;
std::vector<CardNames> assign_cards(const std::vector<CardNames>& wanted);

}  // namespace psim
