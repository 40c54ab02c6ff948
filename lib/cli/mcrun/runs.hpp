#pragma once

#include "lib/cli/invocation.hpp"
#include "lib/engine/ranks/ranks.hpp"

namespace psim::mcrun {

// Makes the run, scan or search that the command asks for, prints its totals, and fills its folder. Throws
// StoppedEarly after a signal, once the rays so far are written.
void perform(Invocation invocation, const Ranks& ranks);

}  // namespace psim::mcrun
