#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Finds the outputs of a chain's compiled components, and how far its rays may be divided.
//
// A ray's random numbers follow from its identity. So if the same rays fare differently in another order, or
// in a batch, the code has carried something from one ray to another.
void survey_compiled_code(Chain& chain);

}  // namespace psim
