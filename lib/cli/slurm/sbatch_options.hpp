// This divides a user's options for sbatch between the array and the merge job.
#pragma once

#include <string>
#include <vector>

namespace psim::slurm {

using Words = std::vector<std::string>;

struct SbatchOptions {
  Words array, merge;
  Words clusters;  // This is the option that says where the jobs go, if there is one.
};

// SLURM fills in no %a or %j in a path with a backslash.
inline bool allows_log_patterns(const std::string& folder) { return folder.find('\\') == std::string::npos; }
// Returns the path of a log, escaped so that SLURM takes all of `folder` literally.
std::string log_path(const std::string& folder, const std::string& pattern);

// The merge job takes who pays and where it may run from `for_array`, and then all of `for_merge`. Throws an
// InputError for an option that would undo what `psim submit` arranges, or a word that is not an option.
SbatchOptions divide_sbatch_options(const Words& for_array, const Words& for_merge);

}  // namespace psim::slurm
