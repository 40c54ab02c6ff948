// Short runs that settle what the file leaves to psim. They always use the same rays, on the CPU and in
// double precision, so that what they decide depends on neither seed nor machine, and on ncount only through
// scripts that do.
#pragma once

#include <vector>

#include "lib/chain/chain.hpp"

namespace psim {

// Sets automatic split factors and automatic monitor limits. Does nothing where there are none.
void settle_automatic_values(Chain& chain, int threads);

// For choosing cuts.
std::vector<Traffic> survey_traffic(const Chain& chain, int threads);

}  // namespace psim
