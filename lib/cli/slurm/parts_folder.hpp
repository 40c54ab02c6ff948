// A folder beside the output holds a submission's scripts, logs and parts.
#pragma once

#include "lib/cli/slurm/submission.hpp"

namespace psim::slurm {

inline constexpr const char* kTaskScriptName = "task.sbatch";
inline constexpr const char* kMergeScriptName = "merge.sbatch";

class PartsFolder {
 public:
  // The constructor changes nothing. It throws an InputError if jobs still use the folder, or if that holds
  // parts which the submission may neither continue (--resume) nor set aside (--force).
  explicit PartsFolder(const Submission& submission);

  std::vector<std::uint64_t> unfinished_tasks() const;
  // Returns where earlier parts are to go, or "" if there are none or they are continued.
  const std::string& aside() const { return aside_; }

  // Makes the folder and writes the scripts.
  void prepare() const;
  // Undoes prepare(), if no job was submitted.
  void release() const;

 private:
  const Submission& submission_;
  const std::string& path_;
  bool existed_;
  std::string aside_;
};

}  // namespace psim::slurm
