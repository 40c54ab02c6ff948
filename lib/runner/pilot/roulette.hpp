#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Gives each link the weight below which its rays play Russian roulette: that share of the typical weight,
// there, of the rays that go on to reach a monitor. Of the later monitors, the one whose rays are lightest
// decides.
void settle_roulette(Chain& chain, double share);

}  // namespace psim
