#include "lib/cli/slurm/client.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <set>

#include "lib/base/error.hpp"

namespace psim::slurm {

namespace {

// Returns whether SLURM's commands must not see this variable. A new job inherits all that sbatch sees.
bool is_withheld(const std::string& name) {
  const auto matches = [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_EXTMATCH) == 0; };
  // These would hide jobs from squeue and scancel.
  if (matches("@(SQUEUE|SCANCEL)_*")) return true;
  // These would lead a task to a launcher that is not its own.
  if (matches("PMI_@(FD|ID|JOBID|PORT|RANK|SIZE)") || matches("PMIX_!(MCA_*)") || matches("MPI_LOCAL*"))
    return true;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr &&
      (matches("OMPI_!(MCA_*|ALLOW_*)") || matches("OMPI_MCA_@(ess*|orte_*|pmix|initial_wdir)"))) {
    return true;
  }
  // Within a job, all but the site's and the user's settings describe that job. srun would take them for
  // options.
  if (std::getenv("SLURM_JOB_ID") == nullptr ||
      matches(
          "SLURM_@(CLUSTERS|CONF|CONF_SERVER|DEBUG_FLAGS|HINT|JWT|MPI_TYPE|PMIX_DIRECT_*|PMIX_TIMEOUT)")) {
    return false;
  }
  return matches("@(SLURM|SLURMD|SRUN)_*") || matches("@(CUDA|ROCR)_VISIBLE_DEVICES") ||
         matches("GPU_DEVICE_ORDINAL");
}

std::string name_in(const char* setting) { return {setting, std::strcspn(setting, "=")}; }

}  // namespace

Words withheld_variables() {
  Words names;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (is_withheld(name_in(*setting))) names.push_back(name_in(*setting));
  }
  return names;
}

Reply call(Words command) {
  return run_program({std::move(command), "Submit where SLURM's commands are on PATH.", false, is_withheld});
}

Words jobs_in_folder(const std::string& folder, const Words& cluster_option) {
  Words command{"squeue", "--noheader", "--all", fmt::format("--user={}", getuid()), "--format=%F %Z"};
  command.insert(command.end(), cluster_option.begin(), cluster_option.end());
  const Reply queue = call(command);
  if (!queue.succeeded)
    throw RunError({folder}, "squeue failed, so psim cannot tell whether jobs still write here.");

  // The text is not read line by line, since the folder's name may hold a line break.
  const std::string ending = ' ' + folder + '\n';
  std::set<std::string> ids;
  for (std::size_t at = queue.text.find(ending); at != std::string::npos;
       at = queue.text.find(ending, at + 1)) {
    const std::size_t start = queue.text.rfind('\n', at) + 1;
    ids.insert(queue.text.substr(start, at - start));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace psim::slurm
