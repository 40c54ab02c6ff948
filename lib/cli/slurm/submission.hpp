#pragma once

#include <string>
#include <vector>

#include "lib/cli/command.hpp"
#include "lib/cli/slurm/sbatch_options.hpp"
#include "lib/data/files.hpp"

namespace psim::slurm {

// A Submission is a run or a sweep that is checked, and ready to be divided over a job array.
struct Submission {
  Request request;
  SbatchOptions sbatch;
  std::string program, working_folder, output, parts_folder;  // These paths are absolute.
  Words command;  // These words follow `psim` in each task, before its shard, output and --resume.
  std::vector<DataFileNote> inputs;  // These files must not change while the tasks wait.
  Words particle_folders;            // The tasks write MCPL files in these folders.
  std::string identity;  // Two submissions with the same identity have parts that belong together.
  bool replaces_output = false;
};

const Options& submit_options();

// Throws an InputError for the faults that the tasks or the merge would meet before their first ray.
Submission read_submission(const CommandLine& line);

}  // namespace psim::slurm
