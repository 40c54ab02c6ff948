#include "lib/cli/slurm/parts_folder.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "lib/base/atomic_file.hpp"
#include "lib/base/read_file.hpp"
#include "lib/cli/slurm/client.hpp"
#include "lib/cli/slurm/scripts.hpp"

namespace psim::slurm {
namespace {

constexpr const char* kIdentityName = "/submission.txt";

bool holds_parts(const std::string& folder) {
  const std::filesystem::directory_iterator entries(folder);
  return std::any_of(begin(entries), end(entries),
                     [](const auto& entry) { return entry.path().extension() == ".nxs"; });
}

// Returns "" if the parts are this submission's.
std::string difference_from_stored(const Submission& submission) {
  const std::string path = submission.parts_folder + kIdentityName;
  if (!name_is_taken(path)) return "do not come from psim submit";
  const std::string stored = read_whole_file(path, "the record of the submission");
  if (stored == submission.identity) return "";
  const std::string command = stored.substr(0, stored.find('\n'));
  if (submission.identity.starts_with(command + '\n'))
    return "come from another version of the instrument, the table of points or a data file";
  return fmt::format("come from another command, `psim submit {}`", command);
}

}  // namespace

PartsFolder::PartsFolder(const Submission& submission)
    : submission_(submission), path_(submission.parts_folder), existed_(name_is_taken(path_)) {
  if (!existed_) return;
  if (!std::filesystem::is_directory(path_))
    throw InputError({path_},
                     "the parts need a folder of this name. Move the file, or give another name with -o.");
  if (const Words jobs = jobs_in_folder(path_, submission.sbatch.clusters); !jobs.empty()) {
    throw InputError({path_},
                     fmt::format("jobs in the queue still use this folder. Wait for them, end them with "
                                 "`scancel {}`, or give another name with -o.",
                                 fmt::join(jobs, " ")));
  }
  if (!holds_parts(path_)) return;

  const Request& request = submission.request;
  const std::string difference = difference_from_stored(submission);
  if (request.resume && difference.empty()) return;
  if (request.resume || !request.force) {
    const std::string finding = difference.empty()
                                    ? "come from the same command. Continue them with --resume,"
                                    : difference + ". Give another name with -o,";
    throw InputError(
        {path_}, fmt::format("the parts in this folder {} or set them aside and start afresh with --force{}.",
                             finding, request.resume ? " and without --resume" : ""));
  }
  for (int i = 1; aside_.empty() || name_is_taken(aside_); ++i) aside_ = fmt::format("{}.{}", path_, i);
}

std::vector<std::uint64_t> PartsFolder::unfinished_tasks() const {
  std::vector<std::uint64_t> tasks;
  for (std::uint64_t task = 0; task < submission_.request.array.tasks; ++task) {
    if (!aside_.empty() || !task_is_done(submission_, task)) tasks.push_back(task);
  }
  return tasks;
}

void PartsFolder::prepare() const {
  if (!aside_.empty()) std::filesystem::rename(path_, aside_);
  std::filesystem::create_directory(path_);
  for (const std::string& folder : submission_.particle_folders) std::filesystem::create_directories(folder);
  write_whole_file(path_ + kIdentityName, submission_.identity);
  write_whole_file(path_ + '/' + kTaskScriptName, task_script(submission_));
  write_whole_file(path_ + '/' + kMergeScriptName, merge_script(submission_));
}

void PartsFolder::release() const {
  if (!existed_ || !aside_.empty()) std::filesystem::remove_all(path_);
  if (!aside_.empty()) std::filesystem::rename(aside_, path_);
}

}  // namespace psim::slurm
