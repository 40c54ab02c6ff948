#include "lib/cli/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "lib/base/message_scope.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/sha256.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/read_sweep.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/cli/slurm/scripts.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/runner/sweep/points.hpp"
#include "lib/runner/sweep/sweep_state.hpp"

namespace psim::slurm {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostPointsTried = 100;

void set_array(const OptionValue& value, Request& request) {
  const auto count = [&](const std::string& text) {
    return OptionValue{value.option, text, value.where}.whole_number(1, kMostShards);
  };
  if (value.text.find_first_of("-,:") != std::string::npos)
    value.refuse("expected the number of tasks, such as 20, or 20%5 to run at most five at once.");
  const std::size_t percent = value.text.find('%');
  request.array.tasks = count(value.text.substr(0, percent));
  if (percent != std::string::npos) request.array.most_at_once = count(value.text.substr(percent + 1));
}

// Takes a leading `run` or `sweep` from the operands, and returns it, or "" if there is neither.
std::string take_command_name(CommandLine& line) {
  if (line.operands.empty() || (line.operands[0] != "run" && line.operands[0] != "sweep")) return "";
  std::string name = line.operands[0];
  line.operands.erase(line.operands.begin());
  return name;
}

Sweep take_sweep(const std::string& command_name, Invocation& invocation) {
  Request& request = invocation.request;
  const bool has_sweep_option =
      !request.points_table.empty() || request.run.common_random || request.moves_together;
  if (command_name == "run") {
    if (!has_sweep_option) return {};
    throw InputError(
        "--points, --together and --common-random are for sweeps. Leave them out, or the word `run`.");
  }
  if (command_name.empty() && !has_sweep_option &&
      !sweeps_anything(invocation.instrument, request.run.assignments)) {
    return {};
  }
  return read_sweep(invocation.instrument, request);
}

// A sweep goes on after a point that fails, so it is refused only if none of those tried will do.
std::pair<std::size_t, std::unique_ptr<Simulation>> first_sound_point(const SweepPoints& points) {
  std::string first_failure;
  const std::size_t count = points.sweep.size();
  for (std::size_t point = 0; point < count; point += 1 + (count - 1) / kMostPointsTried) {
    try {
      const MessageScope scope(false, points.label(point));
      auto simulation = std::make_unique<Simulation>(points.instrument, points.options_at(point));
      if (point > 0) warn({}, fmt::format("{} will fail: {}", points.label(0), first_failure));
      return {point, std::move(simulation)};
    } catch (const InputError& error) {
      if (point == 0) first_failure = error.what();
    }
  }
  throw InputError(first_failure);
}

void require_work_for_all(std::uint64_t tasks, const Sweep& sweep, std::uint64_t ncount) {
  const std::uint64_t blocks = (ncount + kRaysPerBlock - 1) / kRaysPerBlock;
  const std::uint64_t shares = sweep.is_plain_run() ? blocks : sweep.size();
  if (tasks <= shares) return;
  const std::string unit = sweep.is_plain_run() ? fmt::format("blocks of {} rays", kRaysPerBlock) : "points";
  throw InputError(fmt::format(
      "--array {0} is more tasks than there are {1} ({2}). Give --array {2} or less.", tasks, unit, shares));
}

// Goes as far as the same command would go on this machine before its first ray.
RunResult dry_run(const Invocation& invocation, const Sweep& sweep, bool replaces_output) {
  Request request = invocation.request;
  request.resume = false;
  request.force = replaces_output;
  const Runner runner;
  SweepState state(request, sweep, runner);
  const SweepPoints points{invocation.instrument, request.run, sweep};
  refuse_varying_monitors(points);
  const auto [point, simulation] = first_sound_point(points);
  state.begin_point(point, *simulation, simulation->empty_result());
  require_work_for_all(request.array.tasks, sweep, simulation->ncount());
  return simulation->empty_result();
}

// A task's MCPL files lie beside its part, as the merged ones will lie beside the output.
Words particle_folders_of(const Submission& submission, const RunResult& heading) {
  Words folders;
  for (const MonitorResult& monitor : heading.monitors) {
    if (!monitor.layout.particle_file) continue;
    const fs::path name = monitor.layout.particle_file->name;
    // A lone task's file gets no shard's ending, so at an absolute path it would be the merged one.
    if (name.is_absolute() ? submission.request.array.tasks == 1 : *name.lexically_normal().begin() == "..") {
      throw InputError(
          fmt::format("component '{}': the tasks cannot keep their parts of '{}' apart. Name a file "
                      "in the output's folder, or below it.",
                      monitor.layout.name, name.string()));
    }
    if (name.is_relative()) folders.push_back((submission.parts_folder / name).parent_path());
  }
  return folders;
}

std::vector<DataFileNote> inputs_of(const Invocation& invocation,
                                    const std::vector<DataFileNote>& data_files) {
  Words paths;
  for (const SourceFile& source : invocation.instrument.sources) paths.push_back(source.path);
  if (!invocation.request.points_table.empty()) paths.push_back(invocation.request.points_table);
  std::vector<DataFileNote> inputs;
  for (const std::string& path : paths) {
    if (!fs::is_regular_file(path))
      throw InputError({path}, "the tasks cannot read this again, since it is no file. Save it as one.");
    inputs.push_back({path, sha256_of_file(path)});
  }
  // A library's built-in data has no file.
  std::ranges::copy_if(data_files, std::back_inserter(inputs),
                       [](const DataFileNote& file) { return fs::is_regular_file(file.path); });
  return inputs;
}

// Joined to its name, a value may start with a dash.
std::string as_word(const OptionValue& value) {
  const auto& options = submit_options();
  const bool is_flag = std::ranges::any_of(
      options, [&](const Option& option) { return option.name == value.option && option.is_flag(); });
  if (is_flag) return fmt::format("--{}{}", value.flag() ? "" : "no-", value.option);
  return fmt::format("--{}={}", value.option, value.text);
}

void set_command(Submission& submission, const std::string& name, const CommandLine& line) {
  const std::set<std::string> not_for_tasks{"array", "dry-run", "merge-sbatch", "output", "force", "resume"};
  const std::set<std::string> free_to_change{"backend",    "mode",     "threads",   "gpus",
                                             "numgangs",   "vecsize",  "innerloop", "gpu_innerloop",
                                             "checkpoint", "max-time", "json"};
  submission.command = {name};
  submission.command.insert(submission.command.end(), line.operands.begin(), line.operands.end());
  Words decisive = submission.command;
  decisive.push_back(fmt::format("--array={}", submission.request.array.tasks));
  const std::size_t first_option = decisive.size();
  for (const OptionValue& value : line.options) {
    if (not_for_tasks.contains(value.option)) continue;
    submission.command.push_back(as_word(value));
    if (!free_to_change.contains(value.option)) decisive.push_back(as_word(value));
  }
  std::sort(decisive.begin() + first_option, decisive.end());
  submission.identity = bash_words(decisive) + '\n';
  for (const DataFileNote& input : submission.inputs)
    submission.identity += bash_words({input.sha256, input.path}) + '\n';
}

// Returns whether the output is what a merge job made of the parts so far.
bool is_merged_from_parts(const Submission& submission) {
  if (!name_is_taken(submission.output) || !fs::is_directory(submission.parts_folder)) return false;
  try {
    return ResultFile(submission.output).overview().command.starts_with(start_of_merge_command(submission));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

const Options& submit_options() {
  static const Options options = [] {
    Options all = {
        {"array", "N", "The number of tasks; N%MOST runs at most MOST at once", set_array},
        {"dry-run", "", "Print the scripts and the sbatch commands, and write nothing",
         [](const OptionValue& v, Request& r) { r.array.dry_run = v.flag(); }},
        {"merge-sbatch", "OPTION", "For the merge job alone, as in --merge-sbatch=--mem=8G; may be repeated",
         [](const OptionValue& v, Request& r) { r.array.merge_sbatch.push_back(v.text); }, 0, "", true},
        {"resume", "", "Submit only the tasks that an earlier submission left unfinished",
         [](const OptionValue& v, Request& r) { r.resume = v.flag(); }},
    };
    for (const Option& option : without(sweep_options(), {"point", "shard", "resume"})) all.push_back(option);
    return all;
  }();
  return options;
}

Submission read_submission(const CommandLine& line) {
  CommandLine own = line;
  const std::string command_name = take_command_name(own);
  Invocation invocation = read_invocation(own, submit_options());
  // The tasks get the file that a name stands for now.
  for (std::string& operand : own.operands) operand = find_named_file(kExamples, operand);
  const Sweep sweep = take_sweep(command_name, invocation);
  const Request& request = invocation.request;
  if (request.array.tasks == 0)
    throw InputError("the number of tasks is not given. Add --array N before any `--`.");
  if (request.run.shard.count > 1 || request.trace_ray) {
    throw InputError({invocation.instrument.sources.front().path},
                     "an array cannot have `shard` or `trace-ray` in [run]. Take it out.");
  }

  Submission submission;
  submission.request = request;
  submission.sbatch = divide_sbatch_options(line.passed_on, request.array.merge_sbatch);
  submission.program = fs::read_symlink("/proc/self/exe");
  submission.working_folder = fs::current_path();
  const fs::path output = fs::absolute(request.output);
  submission.output = fs::weakly_canonical(output.parent_path()) / output.filename();
  submission.parts_folder = submission.output + ".parts";
  submission.replaces_output = request.force || (request.resume && is_merged_from_parts(submission));
  const RunResult heading = dry_run(invocation, sweep, submission.replaces_output);
  submission.inputs = inputs_of(invocation, heading.data_files);
  submission.particle_folders = particle_folders_of(submission, heading);
  set_command(submission, sweep.is_plain_run() ? "run" : "sweep", own);
  if (request.until && sweep.is_plain_run() && request.array.tasks > 1)
    warn({}, "--until holds for each task by itself, so the merged error will be smaller than it asks.");
  return submission;
}

}  // namespace psim::slurm
