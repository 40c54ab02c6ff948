#pragma once

#include "lib/cli/invocation.hpp"
#include "lib/ranks/ranks.hpp"
#include "lib/sweep/sweep.hpp"

namespace psim {

// Traces a run, or a sweep's points one after another, with all ranks; writes the output file, and now and
// then a checkpoint; and prints the totals. Ends with StoppedEarly after a signal or --max-time, and with a
// RunError if points failed.
void produce(const Invocation& invocation, const Sweep& sweep, const CommandLine& line, const Ranks& ranks);

}  // namespace psim
