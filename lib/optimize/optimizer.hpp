#pragma once

#include "lib/cli/invocation.hpp"
#include "lib/optimize/bounds.hpp"
#include "lib/ranks/ranks.hpp"

namespace psim {

// Searches with one seed, so that the merit changes with the parameters alone; then runs the best point with
// the next seed, writes that run and the trials, and prints them. All ranks take the same steps. Ends with
// StoppedEarly after a signal or --max-time.
void optimize(const Invocation& invocation, const Bounds& bounds, const CommandLine& line,
              const Ranks& ranks);

}  // namespace psim
