// These functions write the two batch scripts of a submission. Users' text stands there only as quoted words
// of commands, never in a comment or an #SBATCH line, which have no quoting that holds every name.
#pragma once

#include "lib/cli/slurm/submission.hpp"

namespace psim::slurm {

// Task I leaves part_I.nxs in the folder of parts, and part_I.done once that is complete.
std::string task_script(const Submission& submission);
bool task_is_done(const Submission& submission, std::uint64_t task);

std::string merge_script(const Submission& submission);
// Returns the start of the command that the merged file records.
std::string start_of_merge_command(const Submission& submission);

// Quotes the words for bash, on one line whatever they hold.
std::string bash_words(const Words& words);

}  // namespace psim::slurm
