#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

inline constexpr double kLargestSplitFactor = 10000;

// Each automatic split brings the number of rays back to the source's.
void replace_absorbed_rays(Chain& chain, int threads);

}  // namespace psim
