#pragma once

#include <vector>

#include "lib/runner/aim/scores.hpp"

namespace psim::aim {

// Returns the factors with which the splits at these links would need the least work for a given error. Each
// of them must have made at least two copies in the trial.
std::vector<double> best_split_factors(const Chain& chain, const std::vector<int>& splits, const Trial& trial,
                                       const std::vector<Scores>& scores);

}  // namespace psim::aim
