// These functions evaluate an instrument, as it is written, into a chain.
#pragma once

#include "lib/chain/chain.hpp"

namespace psim {

// Automatic splits make one copy, and automatic limits are open, until a pilot run sets them.
Chain build_chain(const Instrument& instrument, const RunOptions& options);

// Runs the builders. `ranges` is null at first, and later holds the limits that pilot runs have found so far.
void build_kernels(Chain& chain, const std::vector<Range>* ranges);

}  // namespace psim
