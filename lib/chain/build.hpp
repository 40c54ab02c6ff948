// From an instrument as it is written to a chain.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Automatic splits make one copy, and automatic limits are open, until a pilot run sets them.
Chain build_chain(const Instrument& instrument, const RunOptions& options);

// Runs the builders: with `ranges` again, after pilot runs have found the first so many.
void build_kernels(Chain& chain, const std::vector<Range>* ranges);

}  // namespace psim
