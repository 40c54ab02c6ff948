#include "lib/cli/mcrun/runs.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <set>

#include "lib/base/paths.hpp"
#include "lib/cli/console.hpp"
#include "lib/cli/mcrun/merit.hpp"
#include "lib/cli/mcrun/options.hpp"
#include "lib/cli/mcrun/steps.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/engine/cpu/engine.hpp"
#include "lib/results/export/mantid.hpp"
#include "lib/results/export/mccode_folder.hpp"
#include "lib/runner/optimize/bounds.hpp"
#include "lib/runner/optimize/method/climb.hpp"
#include "lib/runner/pilot/survey_cache.hpp"

namespace psim::mcrun {
namespace {

namespace fs = std::filesystem;

// Scripts read the seed as a double, and McStas takes no 0.
std::uint64_t fresh_seed() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(1, std::uint64_t{1} << 48)(random);
}

std::string make_folder(const McRunRequest& mcrun, const std::string& instrument_path) {
  const std::string stem = fs::path(instrument_path).stem();
  std::string path =
      mcrun.folder_suffix.empty() || !mcrun.folder.empty() ? mcrun.folder : stem + '_' + mcrun.folder_suffix;
  if (path.empty() || !mcrun.writes_files) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    const std::string lead = !mcrun.writes_files
                                 ? (fs::temp_directory_path() / fmt::format("psim_{}", fresh_seed())).string()
                             : mcrun.folder_prefix.empty() ? stem
                                                           : mcrun.folder_prefix;
    const std::string stamped = path = fmt::format("{}_{:%Y%m%d_%H%M%S}", lead, *localtime_r(&now, &local));
    for (int number = 2; !fs::create_directories(path); ++number)
      path = fmt::format("{}_{}", stamped, number);
    return path;
  }
  const bool is_here = real_path(path) == real_path(".") && !name_is_taken("mccode.sim") &&
                       !name_is_taken("mccode.h5") && !name_is_taken("mccode.dat");
  if (name_is_taken(path) && !is_here && !(fs::is_directory(path) && fs::is_empty(path)))
    throw InputError({path}, "this exists, and psim replaces nothing. Choose another folder with -d.");
  std::error_code failure;
  if (fs::create_directories(path, failure); failure)
    throw InputError({path}, fmt::format("cannot make this folder: {}.", failure.message()));
  return path;
}

void print_totals(const std::vector<mccode::Dataset>& datasets) {
  for (const mccode::Dataset& dataset : datasets) {
    if (dataset.is_list() && dataset.total_rays == 0) continue;  // An empty list has no file.
    const std::string file = printable(dataset.file);
    std::cout << (dataset.is_list()
                      ? fmt::format("Events:   \"{}\"\n", file)
                      : fmt::format("Detector: {0}_I={1:g} {0}_ERR={2:g} {0}_N={3:g} \"{4}\"\n",
                                    dataset.layout.component, dataset.total.value, dataset.total.error,
                                    static_cast<double>(dataset.total_rays), file));
  }
  std::cout.flush();
}

// Each step is a run of its own, as in McStas, so that steps may differ in their monitors and files.
class Steps {
 public:
  Steps(const Invocation& invocation, std::vector<std::string> names, const Ranks& ranks)
      : invocation_(invocation),
        mcrun_(invocation.request.mcrun),
        names_(std::move(names)),
        ranks_(ranks),
        request_(invocation.request) {
    ranks.together([&] {
      if (!ranks.is_root()) return;
      if (!mcrun_.table_file.empty()) require_writable(mcrun_.table_file, false);
      path_ = make_folder(mcrun_, invocation.instrument.sources.at(0).path);
      mccode::Folder::Options options{path_,  mcrun_.is_nexus,  false,
                                      names_, mcrun_.optimizes, mcrun_.table_file};
      std::ranges::replace(options.scanned, std::string(kSeed), std::string("seed"));
      folder_.emplace(options);
    });
  }

  // Only folders that have stayed empty are removed.
  ~Steps() {
    if (path_.empty()) return;
    std::error_code ignored;
    if (!mcrun_.writes_files) fs::remove_all(path_, ignored);
    for (const std::string& folder : step_folders_) rmdir(folder.c_str());
    if (real_path(path_) != real_path(".")) rmdir(path_.c_str());
  }
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;

  // Only the root gets the datasets.
  const std::vector<mccode::Dataset>& run(const std::vector<script::Value>& values,
                                          std::optional<std::uint64_t> seed) {
    request_ = invocation_.request;
    request_.start = std::chrono::steady_clock::now();
    request_.run.seed = seed ? *seed : ranks_.ask_root(fresh_seed);
    values_.clear();
    std::string label;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string& text = values_.emplace_back(plain_text(values[i]));
      label += fmt::format("{}{}={}", i > 0 ? " " : "", names_[i], text);
      if (names_[i] == kSeed) {
        request_.run.seed = seed_in({"seeds", text});
      } else {
        request_.run.assignments.push_back({names_[i], text});
      }
    }
    if (folder_ && !label.empty()) std::cout << printable(label) << std::endl;
    request_.scratch_folder = ranks_.broadcast(folder_ ? folder_->path_of_next_run() : "");
    request_.output = *request_.scratch_folder + "/mccode.h5";
    ranks_.together([&] {
      if (folder_ && fs::create_directories(*request_.scratch_folder))
        step_folders_.push_back(*request_.scratch_folder);
    });
    console_.reset_progress();
    if (console_.runner().sweep(invocation_.instrument, {}, request_) != Ending::kFinished) {
      MessageScope::send({Message::Kind::kNote, "stopped early. The folder has the rays so far."});
      throw StoppedEarly();
    }
    return datasets_;
  }

  // The steps so far are kept, however the work ends.
  void keep_after(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (folder_) folder_->close();
      throw;
    }
    ranks_.together([&] {
      if (folder_) folder_->close();
    });
  }

 private:
  void take(OutputFile& output) {
    const ResultSource source(output);
    datasets_ = mcrun_.writes_files
                    ? folder_->add(source, 0, values_)
                    : mccode::datasets_of(source.result(0), [](const std::string&) { return true; });
    print_totals(datasets_);
  }

  // A warning is not repeated at each step.
  void say(const Message& message) {
    if (message.kind != Message::Kind::kWarning || said_.insert(message.text).second)
      print_to_standard_error(message);
  }

  const Invocation& invocation_;
  const McRunRequest& mcrun_;
  std::vector<std::string> names_, values_, step_folders_;
  const Ranks& ranks_;
  Request request_;
  std::string path_;
  std::optional<mccode::Folder> folder_;  // Only the root has one.
  std::vector<mccode::Dataset> datasets_;
  std::set<std::string> said_;
  Console console_{request_,
                   ranks_,
                   {.messages = [this](const Message& message) { say(message); },
                    .results = [this](OutputFile& output) { take(output); }}};
};

std::optional<std::uint64_t> given_seed(const Request& request) {
  return request.mcrun.has_seed ? std::optional(request.run.seed) : std::nullopt;
}

// Returns the names, and checks the instrument with these values before a folder is made.
std::vector<std::string> check_first_step(const Invocation& invocation, const Sweep& scan,
                                          const Ranks& ranks) {
  const McRunRequest& mcrun = invocation.request.mcrun;
  RunOptions options = invocation.request.run;
  std::vector<std::string> names;
  for (const SweptParameter& parameter : scan.parameters) {
    names.push_back(parameter.name);
    if (parameter.name != kSeed)
      options.assignments.push_back({parameter.name, plain_text(parameter.values.at(0))});
  }
  const bool needs_definition = mcrun.needs_definition && mcrun.is_nexus;
  if (mcrun.traces && !needs_definition) return names;
  ranks.together([&] {
    const MessageScope scope(mcrun.traces);
    const std::string obstacle =
        mantid::obstacle_in(Simulation(invocation.instrument, options).empty_result());
    if (needs_definition && !obstacle.empty()) throw InputError(fmt::format("--IDF: {}.", obstacle));
  });
  return names;
}

void scan(Invocation& invocation, const Ranks& ranks) {
  Sweep points;
  ranks.together([&] { points = take_scan(invocation); });
  const std::vector<std::string> names = check_first_step(invocation, points, ranks);
  if (!invocation.request.mcrun.traces) return;
  // In mcrun's grids, the first parameter varies fastest.
  std::ranges::reverse(points.parameters);
  Steps steps(invocation, names, ranks);
  steps.keep_after([&] {
    for (std::size_t point = 0; point < points.size(); ++point) {
      std::vector<script::Value> values = points.values_at(point);
      std::ranges::reverse(values);
      steps.run(values, given_seed(invocation.request));
    }
  });
}

// All trials have one seed, so that the merit changes with the parameters alone. The last step repeats the
// best with other rays.
void search(Invocation& invocation, const Ranks& ranks) {
  const Request& request = invocation.request;
  std::optional<Bounds> bounds;
  ranks.together([&] {
    rewrite_bounds(invocation);
    bounds.emplace(invocation.instrument, invocation.request.run.assignments);
  });
  Sweep start;
  for (const Parameter& parameter : bounds->parameters())
    start.parameters.push_back({parameter.name, "", {parameter.min.value()}});
  const std::vector<std::string> names = check_first_step(invocation, start, ranks);
  if (!request.mcrun.traces) return;
  const std::uint64_t seed = given_seed(request).value_or(ranks.ask_root(fresh_seed));
  Steps steps(invocation, names, ranks);
  std::map<std::vector<script::Value>, double> costs;
  const auto measure = [&](const optimize::Place& place, optimize::Sampling /*sampling*/) {
    const auto [trial, is_new] = costs.try_emplace(bounds->values_at(place), NAN);
    if (is_new) {
      const std::vector<mccode::Dataset>& datasets = steps.run(trial->first, seed);
      trial->second = (request.maximizes ? -1 : 1) * ranks.ask_root([&] {
        return merit_of(request, invocation.instrument.particle, datasets);
      });
    }
    return TrialOutcome{.merit = {trial->second, 0}};
  };
  steps.keep_after([&] {
    const std::optional<optimize::Summit> summit = optimize::climb(
        {.steps = bounds->steps(),
         .measure = measure,
         .guess = bounds->place_of_defaults(),
         .most_trials = request.trials > 0 ? request.trials : static_cast<int>(50 + 50 * names.size()),
         .smallest_step = request.mcrun.tolerance.value_or(1e-4)});
    if (!summit) throw RunError("the figure of merit was not a finite number at any trial.");
    if (ranks.is_root()) std::cout << "The best parameters, with other rays:\n";
    steps.run(bounds->values_at(summit->place), seed ^ 1);
  });
}

}  // namespace

void perform(Invocation invocation, const Ranks& ranks) {
  Request& request = invocation.request;
  if (request.mcrun.processes > 0 && ranks.size() == 1)
    request.run.threads = std::min(request.mcrun.processes, static_cast<int>(cpu::available_cores().size()));
  request.run.survey_cache = std::make_shared<SurveyCache>();
  if (request.mcrun.optimizes) return search(invocation, ranks);
  scan(invocation, ranks);
}

}  // namespace psim::mcrun
