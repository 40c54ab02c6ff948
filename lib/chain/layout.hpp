#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

class OwnC;

// Fills in the chain's instances, and the scripts, groups, jumps and splits of its links. A component whose
// type psim lacks becomes an Arm, so that all else can be checked.
void lay_out(const Instrument& instrument, Chain& chain, const OwnC* own_c);

}  // namespace psim
