// Pilot runs have two ways to choose how many copies a split makes.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Makes all splits automatic, except those ahead of a link that sets or inspects the weight.
void make_splits_automatic(Chain& chain);

// Each automatic split brings the number of rays back to the source's.
void replace_absorbed_rays(Chain& chain, int threads);

// Sets the splits that make_splits_automatic covers, so that the last monitor's total reaches a given error
// with the least work. The splits stay as they are if too few of the pilot's rays reach that monitor.
void split_for_least_work(Chain& chain);

}  // namespace psim
