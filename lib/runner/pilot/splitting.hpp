// The two ways in which pilot runs choose how many copies a split makes.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// All but those ahead of a link that sets or inspects the weight.
void make_splits_automatic(Chain& chain);

// Each automatic split brings the number of rays back to the source's.
void replace_absorbed_rays(Chain& chain, int threads);

// Sets the same splits, for the least work to a given error of the last monitor's total. If too few of the
// pilot's rays get there to tell, they stay as they are.
void split_for_least_work(Chain& chain);

}  // namespace psim
