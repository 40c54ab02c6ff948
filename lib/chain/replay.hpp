// Fits a chain to a component that takes its rays from a file of particles.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// The file limits the ncount, and repeats of its particles become a split: so they are added before squaring.
void fit_to_replay(Chain& chain, int link);

}  // namespace psim
