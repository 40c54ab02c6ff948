#include "lib/cli/slurm/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lib/base/paths.hpp"

namespace psim::slurm {
namespace {

constexpr std::string_view kTaskScript = R"bash(#!/usr/bin/env bash
# Written by `psim submit`. Each task of the array traces one shard, into a part of its own.
#SBATCH --open-mode=append
#SBATCH --signal=USR1@120
#SBATCH --requeue
set -u
# A login profile may set these, which would hide this job from SLURM's commands.
unset "${{!SQUEUE_@}}" SLURM_CLUSTERS

psim={program}
parts={parts}
task=$SLURM_ARRAY_TASK_ID
cd {working_folder} || exit 2
rm -f "$parts/part_$task.done"

require_unchanged() {{
  [[ $(sha256sum <"$2") == "$1  -" ]] && return
  echo "psim: error: $2 has changed since the job was submitted." \
    "Restore it and submit with --resume, or start afresh with --force." >&2
  exit 2
}}
{checks}
# Several ranks use the user's choice of MPI plugin, or else the site's, or else PMIx.
if ((${{SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}} > 1)) && [[ ${{SLURM_MPI_TYPE:-none}} == none ]]; then
  unset SLURM_MPI_TYPE
  if scontrol show config | grep -qE '^MpiDefault *= *(none|\(null\))?$'; then export SLURM_MPI_TYPE=pmix; fi
fi
# SLURM signals what srun starts, and srun needs to be told the cores of a task again.
[[ -z ${{SLURM_CPUS_PER_TASK:-}} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
srun --kill-on-bad-exit --export=ALL \
  "$psim" {command} \
  --mpi --shard="$task/{tasks}" --resume --output="$parts/part_$task.nxs"
status=$?
((status != 0)) || exec touch "$parts/part_$task.done"
{time_limit}
# After a checkpoint, go back into the queue: unless the job was cancelled, or seems to get nowhere.
# SLURM_JOB_ID will not do, since that of one task stands for the whole array.
job=${{SLURM_ARRAY_JOB_ID}}_$task
if ((status == 75 && ${{SLURM_RESTART_COUNT:-0}} < 100)) && [[ $(squeue -h -j "$job" -o %T) == RUNNING ]]; then
  scontrol requeue "$job"
fi
exit "$status"
)bash";

constexpr std::string_view kMergeScript = R"bash(#!/usr/bin/env bash
# Written by `psim submit`. Merges the parts that there are, and fails if any task is unfinished.
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --open-mode=append
set -u

psim={program}
cd {parts} || exit 2

parts=()
unfinished=()
for ((task = 0; task < {tasks}; task++)); do
  [[ -e part_$task.nxs ]] && parts+=("part_$task.nxs")
  [[ -e part_$task.nxs && -e part_$task.done ]] || unfinished+=("$task")
done

if ((${{#parts[@]}} > 0)); then
  "$psim" merge {options} "${{parts[@]}}"
fi
status=$?

if ((${{#unfinished[@]}} > 0)); then
  echo "psim: error: these tasks did not finish: ${{unfinished[*]}}. Their logs say why." \
    "To submit only them, add --resume to the psim submit command." >&2
  exit 1
fi
exit "$status"
)bash";

// In $'...' control characters have escapes, and shellcheck does not suspect $, ` or ~ of being mistakes.
std::string bash_word(const std::string& word) {
  const auto is_simple = [](unsigned char c) {
    return std::isprint(c) != 0 && std::string_view(R"($`\'~)").find(c) == std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_simple)) return quoted_for_shell(word);
  std::string quoted = "$'";
  for (const unsigned char c : word) {
    if (c == '\\' || c == '\'') quoted += '\\';
    quoted += std::iscntrl(c) != 0 ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return quoted + "'";
}

std::string merge_output_option(const Submission& submission) { return "--output=" + submission.output; }

}  // namespace

std::string bash_words(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + bash_word(word);
  return text;
}

std::string task_script(const Submission& submission) {
  std::string checks;
  for (const DataFileNote& input : submission.inputs)
    checks += bash_words({"require_unchanged", input.sha256, input.path}) + '\n';
  std::string time_limit;
  if (const std::optional<double> seconds = submission.request.max_seconds)
    time_limit = fmt::format("((SECONDS < {:.0f})) || exit \"$status\" # --max-time is over\n",
                             std::floor(std::min(*seconds, 1e15)));
  return fmt::format(
      kTaskScript, fmt::arg("time_limit", time_limit), fmt::arg("program", bash_word(submission.program)),
      fmt::arg("parts", bash_word(submission.parts_folder)),
      fmt::arg("working_folder", bash_word(submission.working_folder)), fmt::arg("checks", checks),
      fmt::arg("command", bash_words(submission.command)), fmt::arg("tasks", submission.request.array.tasks));
}

bool task_is_done(const Submission& submission, std::uint64_t task) {
  const std::string stem = fmt::format("{}/part_{}", submission.parts_folder, task);
  return name_is_taken(stem + ".nxs") && name_is_taken(stem + ".done");
}

std::string merge_script(const Submission& submission) {
  Words options{merge_output_option(submission)};
  if (submission.replaces_output) options.emplace_back("--force");
  if (submission.request.json) options.emplace_back("--json");
  if (submission.request.run.losses) options.emplace_back("--losses");
  return fmt::format(kMergeScript, fmt::arg("program", bash_word(submission.program)),
                     fmt::arg("parts", bash_word(submission.parts_folder)),
                     fmt::arg("tasks", submission.request.array.tasks),
                     fmt::arg("options", bash_words(options)));
}

std::string start_of_merge_command(const Submission& submission) {
  return fmt::format("psim merge {} ", quoted_for_shell(merge_output_option(submission)));
}

}  // namespace psim::slurm
