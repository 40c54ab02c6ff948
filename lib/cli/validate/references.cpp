#include "lib/cli/validate/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "lib/formats/mcstas/output.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/streams.hpp"

namespace psim {
namespace {

ReferenceRun read_mcstas_run(const std::string& folder) {
  McStasOutput output = read_mcstas_output(folder);
  ReferenceRun run{.path = folder,
                   .gravity = output.gravity,
                   .parameters = std::move(output.parameters),
                   .mcstas_seed = output.seed};
  std::map<std::string, int> outputs_so_far;
  for (McStasDataset& dataset : output.datasets) {
    const int number = outputs_so_far[dataset.component]++;
    if (dataset.is_list) {
      warn({folder}, fmt::format("the event list of '{}' is not compared.", dataset.component));
      continue;
    }
    const Reading reading{.total = dataset.total,
                          .axes = std::move(dataset.axes),
                          .bins = std::move(dataset.bins),
                          .ncount = static_cast<double>(output.ncount),
                          .squares_each_hit = true};
    run.monitors.push_back({dataset.component, number, {reading}});
  }
  return run;
}

ReferenceRun read_psim_run(const std::string& path) {
  const RunResult result = read_result(path);
  ReferenceRun run{.path = path, .gravity = result.options.flag("gravity"), .streams = result.streams};
  for (const ResolvedParameter& parameter : result.parameters) {
    const auto as_text = [](const auto& value) { return fmt::format("{}", value); };
    run.parameters.push_back({parameter.name, std::visit(as_text, parameter.value)});
  }
  for (const MonitorResult& monitor : result.monitors) {
    Reading reading = reading_of(monitor);
    reading.has_repeated_hits = true;  // The file does not say, but its sums show how far hits repeat.
    run.monitors.push_back({monitor.layout.name, 0, {reading}});
  }
  return run;
}

std::set<std::string> runs_at(const std::string& path) {
  std::error_code not_a_folder;
  const std::filesystem::directory_iterator entries(path, not_a_folder);
  if (not_a_folder || is_mcstas_output(path)) return {path};
  std::set<std::string> runs;
  for (const auto& entry : entries) {
    if (is_mcstas_output(entry.path()) || entry.path().extension() == ".nxs") runs.insert(entry.path());
  }
  if (runs.empty()) {
    throw InputError({path},
                     "this folder holds no mccode.sim, no folders that do, and no .nxs files. "
                     "Name the output of a run of McStas or psim.");
  }
  return runs;
}

void refuse_common_rays(const ReferenceRun& earlier, const ReferenceRun& run) {
  const auto overlap = [&](const std::string& seed) {
    return InputError({run.path},
                      fmt::format("its rays overlap those of {} ({}). Keep one.", earlier.path, seed));
  };
  if (run.mcstas_seed && run.mcstas_seed == earlier.mcstas_seed)
    throw overlap("McStas's seed " + *run.mcstas_seed);
  for (const RayStream& stream : run.streams) {
    if (earlier.shares_rays_with(stream)) throw overlap(fmt::format("psim's seed {}", stream.seed));
  }
}

}  // namespace

bool ReferenceRun::shares_rays_with(const RayStream& other) const {
  return std::ranges::any_of(streams, [&](const RayStream& own) { return share_rays(own, other); });
}

std::vector<ReferenceRun> read_reference_runs(const std::vector<std::string>& paths) {
  std::vector<ReferenceRun> runs;
  for (const std::string& path : paths) {
    for (const std::string& run : runs_at(path)) {
      runs.push_back(is_mcstas_output(run) ? read_mcstas_run(run) : read_psim_run(run));
    }
  }
  return runs;
}

std::vector<Expectation> joined_seeds(const std::vector<ReferenceRun>& runs) {
  if (runs.empty()) return {};
  std::vector<Expectation> joined = runs.front().monitors;
  for (auto run = runs.begin() + 1; run != runs.end(); ++run) {
    for (auto earlier = runs.begin(); earlier != run; ++earlier) refuse_common_rays(*earlier, *run);
    if (!std::ranges::equal(joined, run->monitors, {}, &Expectation::label, &Expectation::label)) {
      throw InputError({run->path},
                       fmt::format("its monitors are not those of {}. The references of one case "
                                   "must be runs of one instrument.",
                                   runs.front().path));
    }
    for (std::size_t i = 0; i < joined.size(); ++i) joined[i].seeds.push_back(run->monitors[i].seeds.front());
  }
  return joined;
}

}  // namespace psim
