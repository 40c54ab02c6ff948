// These functions fit a chain to a component that takes its rays from a file of particles.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// The file limits the ncount. The particles of one source ray, and their repeats, become the copies of a
// split, so that their hits are added before they are squared.
void fit_to_replay(Chain& chain, int link);

// Returns the counts of the file that limits the ncount, if any does.
ReplayedRays replayed_rays(const Chain& chain);

}  // namespace psim
