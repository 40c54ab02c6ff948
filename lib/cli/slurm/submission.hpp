#pragma once

#include <string>
#include <vector>

#include "lib/cli/command.hpp"
#include "lib/cli/slurm/sbatch_options.hpp"
#include "lib/data/files.hpp"

namespace psim::slurm {

// A run or a sweep that is checked, and ready to be divided over a job array.
struct Submission {
  Request request;
  SbatchOptions sbatch;
  std::string program, working_folder, output, parts_folder;  // whole paths
  Words command;                     // what follows `psim` in each task, less shard, output and --resume
  std::vector<DataFileNote> inputs;  // the files that must not change while the tasks wait
  Words particle_folders;            // where the tasks write MCPL files
  std::string identity;              // equal for two submissions whose parts belong together
  bool replaces_output = false;
};

const Options& submit_options();

// Throws an InputError for the faults that the tasks or the merge would meet before their first ray.
Submission read_submission(const CommandLine& line);

}  // namespace psim::slurm
