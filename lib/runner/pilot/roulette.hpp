#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Sets the weight below which the rays that leave each link play Russian roulette. It is `share` times the
// typical weight, at that link, of the rays that go on to reach a monitor. Where several monitors follow, the
// least of their typical weights is used.
void settle_roulette(Chain& chain, double share);

}  // namespace psim
