// A source gives each ray its weight anew, which would undo a split's share of it.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Refuses the splits from which a ray can come to a source. McStas's dialect leaves them out instead, which
// changes only the noise.
void keep_splits_from_sources(Chain& chain);

}  // namespace psim
