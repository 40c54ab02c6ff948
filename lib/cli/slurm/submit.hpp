#pragma once

#include <iosfwd>

#include "lib/cli/slurm/submission.hpp"

namespace psim::slurm {

// Submits the tasks that are unfinished, and a merge job that waits for them however they end. Tells `out`
// the jobs' ids, or for a dry run the scripts and commands.
void submit(const Submission& submission, std::ostream& out);

}  // namespace psim::slurm
