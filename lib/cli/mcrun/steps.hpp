// These functions read mcrun's parameters, and turn them into the steps of a scan.
#pragma once

#include "lib/cli/invocation.hpp"
#include "lib/results/sweep.hpp"

namespace psim::mcrun {

// A scan of the seed has a parameter of this name, which no instrument's can have.
inline constexpr const char* kSeed = "--seed";

// Reads the instrument, and the parameters on the command line and in the file that -p names.
Invocation read_command(const CommandLine& line, const McRunRequest& mcrun);

// Takes each name=a,b,... out of the assignments. The scan's values are texts. Without any, it is a plain
// run.
Sweep take_scan(Invocation& invocation);

// Rewrites each name=low,high as name=low:high. A guess between the two becomes the parameter's default.
void rewrite_bounds(Invocation& invocation);

}  // namespace psim::mcrun
