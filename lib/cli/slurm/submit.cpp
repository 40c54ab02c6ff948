#include "lib/cli/slurm/submit.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <optional>
#include <ostream>
#include <sstream>

#include "lib/cli/report/text_table.hpp"
#include "lib/cli/slurm/client.hpp"
#include "lib/cli/slurm/parts_folder.hpp"
#include "lib/cli/slurm/scripts.hpp"
#include "lib/results/streams.hpp"

namespace psim::slurm {
namespace {

constexpr const char* kMergeLogName = "merge.log";

struct QueuedJob {
  std::string id, cluster;
  bool has_failed = false;  // sbatch tells this only with --wait.
};

// Returns the list as sbatch reads it, such as "0-3,7", and never cuts it short.
std::string task_list(const std::vector<std::uint64_t>& tasks) {
  return number_ranges(tasks, ",", std::string::npos);
}

// A job starts in the folder of parts, which marks it in the queue as a job of that folder.
Words sbatch_command(const Submission& submission, const std::string& role, const char* log,
                     const Words& options, const char* script) {
  const std::string name = printable(submission.output.substr(submission.output.rfind('/') + 1));
  Words command{"sbatch", "--parsable", "--chdir=" + submission.parts_folder,
                fmt::format("--job-name={}-{}", role, name),
                "--output=" + log_path(submission.parts_folder, log)};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(submission.parts_folder + '/' + script);
  return command;
}

// sbatch takes options from the environment too.
Words without_variables(Words command, std::initializer_list<const char*> names) {
  Words unset{"env"};
  for (const char* name : names) {
    if (std::getenv(name) != nullptr) unset.push_back(fmt::format("--unset={}", name));
  }
  if (unset.size() > 1) command.insert(command.begin(), unset.begin(), unset.end());
  return command;
}

Words array_command(const Submission& submission, const std::string& tasks) {
  const std::uint64_t most = submission.request.array.most_at_once;
  Words options = submission.sbatch.array;
  options.insert(options.begin(),
                 fmt::format("--array={}{}", tasks, most > 0 ? fmt::format("%{}", most) : ""));
  const char* log = allows_log_patterns(submission.parts_folder) ? "task_%a.log" : "tasks.log";
  return without_variables(sbatch_command(submission, "psim", log, options, kTaskScriptName),
                           {"SBATCH_WAIT"});
}

Words merge_job_command(const Submission& submission, const std::optional<QueuedJob>& array) {
  Words options = submission.sbatch.merge;
  if (array) options.push_back("--dependency=afterany:" + array->id);
  if (array && !array->cluster.empty()) options.push_back("--clusters=" + array->cluster);
  return without_variables(
      sbatch_command(submission, "merge", kMergeLogName, options, kMergeScriptName),
      {"SBATCH_ARRAY_INX", "SBATCH_CPUS_PER_GPU", "SBATCH_EXCLUSIVE", "SBATCH_GPUS", "SBATCH_GPUS_PER_NODE",
       "SBATCH_GPUS_PER_TASK", "SBATCH_GRES", "SBATCH_MEM_PER_GPU"});
}

// Returns nothing if sbatch refused. sbatch prints "ID" or "ID;CLUSTER", and a site's wrapper may add lines.
std::optional<QueuedJob> job_in(const Reply& reply) {
  std::optional<QueuedJob> job;
  std::istringstream lines(reply.text);
  for (std::string line; std::getline(lines, line);) {
    const std::string id = line.substr(0, line.find(';'));
    if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos)
      job = {id, id == line ? "" : line.substr(id.size() + 1), !reply.succeeded};
  }
  if (job || !reply.succeeded) return job;
  throw RunError(fmt::format("sbatch answered '{}', which is no job id. See what squeue shows.",
                             reply.text.substr(0, reply.text.find_last_not_of('\n') + 1)));
}

void print_dry_run(const Submission& submission, const PartsFolder& folder, std::ostream& out) {
  const auto print_script = [&](const char* name, const std::string& text) {
    out << fmt::format("==> {} <==\n{}\n", printable(submission.parts_folder + '/' + name), text);
  };
  print_script(kTaskScriptName, task_script(submission));
  print_script(kMergeScriptName, merge_script(submission));
  out << "==> commands <==\n";
  if (const Words names = withheld_variables(); !names.empty()) out << "unset " << bash_words(names) << '\n';
  if (!folder.aside().empty()) out << bash_words({"mv", submission.parts_folder, folder.aside()}) << '\n';
  std::optional<QueuedJob> array;
  if (const std::string tasks = task_list(folder.unfinished_tasks()); !tasks.empty()) {
    out << bash_words(array_command(submission, tasks)) << '\n';
    array = {"ARRAY_JOB_ID"};
  }
  out << bash_words(merge_job_command(submission, array)) << '\n';
}

QueuedJob enqueue_array(const Submission& submission, const PartsFolder& folder, const std::string& tasks) {
  Reply reply;
  try {
    reply = call(array_command(submission, tasks));
  } catch (const RunError&) {
    folder.release();
    throw;
  }
  if (const auto array = job_in(reply)) return *array;
  folder.release();
  throw InputError("sbatch refused the array, for the reason above. Nothing is submitted.");
}

[[noreturn]] void give_up_without_merge(const std::optional<QueuedJob>& array) {
  std::string fate;
  if (array) {
    Words command{"scancel", array->id};
    if (!array->cluster.empty()) command.push_back("--clusters=" + array->cluster);
    fate = fmt::format(" The array, job {}, {}.", array->id,
                       call(command).succeeded ? "is cancelled" : "goes on");
  }
  throw InputError(fmt::format(
      "sbatch refused the merge job, for the reason above.{} Give the merge job options of its own, as in "
      "--merge-sbatch=--partition=NAME.",
      fate));
}

}  // namespace

void submit(const Submission& submission, std::ostream& out) {
  const PartsFolder folder(submission);
  if (submission.request.array.dry_run) return print_dry_run(submission, folder, out);

  const std::string tasks = task_list(folder.unfinished_tasks());
  folder.prepare();
  std::optional<QueuedJob> array;
  if (!tasks.empty()) {
    array = enqueue_array(submission, folder, tasks);
    if (!folder.aside().empty()) warn({}, fmt::format("the earlier parts are now in {}.", folder.aside()));
    out << fmt::format("Array job {}: tasks {} of {}", array->id, tasks, submission.request.array.tasks)
        << std::endl;
  }
  const std::optional<QueuedJob> merge = job_in(call(merge_job_command(submission, array)));
  if (!merge) give_up_without_merge(array);
  out << fmt::format("Merge job {}: writes {}\nScripts, logs and parts: {}\n", merge->id,
                     printable(submission.output), printable(submission.parts_folder));
  if (merge->has_failed)
    throw RunError({submission.parts_folder + '/' + kMergeLogName},
                   "the merge job failed, as this log says.");
}

}  // namespace psim::slurm
