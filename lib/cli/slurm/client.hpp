// This calls SLURM's commands. They are started without a shell, and their messages go to standard error.
#pragma once

#include <string>

#include "lib/base/process.hpp"
#include "lib/cli/slurm/sbatch_options.hpp"

namespace psim::slurm {

// Returns the variables that `call` keeps from the commands: those of the job or launcher that psim itself
// runs in, and the user's filters for squeue and scancel.
Words withheld_variables();

// Throws a RunError if the program cannot be started.
Reply call(Words command);

// Returns the ids of this user's waiting and running jobs that start in that folder.
Words jobs_in_folder(const std::string& folder, const Words& cluster_option);

}  // namespace psim::slurm
