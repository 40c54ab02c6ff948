#include "lib/run/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "lib/chain/build.hpp"
#include "lib/chain/replay.hpp"
#include "lib/cpu/engine.hpp"
#include "lib/run/pilot.hpp"
#include "lib/run/restoring_monitors.hpp"
#include "lib/run/tracing.hpp"

namespace psim {
namespace {

// Not written in place: GCC 12 destroys a nested brace list twice if a later member's initialiser throws.
RunResult heading_of(const Instrument& instrument) {
  return {.name = instrument.name, .description = instrument.description, .sources = instrument.sources};
}

void check_fusable(const Chain& chain) {
  for (int i = 0; i < chain.size(); ++i) {
    if (chain.links[i].cpu_reason.empty()) continue;
    throw InputError(
        chain.instances[i].where,
        fmt::format("--mode fused cannot move rays to the CPU, where this component must run: {}. "
                    "Use --mode funnel or auto.",
                    chain.links[i].cpu_reason));
  }
}

std::vector<ComponentResult> component_results(const Chain& chain, const std::vector<Traffic>& traffic,
                                               std::uint64_t rays) {
  std::vector<ComponentResult> results;
  for (int i = 0; i < chain.size(); ++i) {
    const Instance& instance = chain.instances[i];
    const auto& faults = traffic[i].faults;
    results.push_back({instance.name, std::string(instance.type->name), instance.placement,
                       traffic[i].entered, rays > 0 ? traffic[i].weight / static_cast<double>(rays) : 0,
                       faults[kernel::kPastEntrance].rays, faults[kernel::kLoopLimit].rays,
                       faults[kernel::kNotANumber].rays});
  }
  return results;
}

}  // namespace

Simulation::Simulation(const Instrument& instrument, const RunOptions& options)
    : prepared_(new Prepared{
          std::chrono::steady_clock::now(), heading_of(instrument), options,
          options.threads > 0 ? options.threads : static_cast<int>(cpu::available_cores().size()),
          build_chain(instrument, options)}) {
  if (options.mode == Mode::kFused) check_fusable(prepared_->chain);
  settle_automatic_values(prepared_->chain, options, prepared_->threads);
  warn_of_restoring_monitors(prepared_->chain);
}

Simulation::~Simulation() = default;

void Simulation::finish() {
  try {
    prepared_->chain.scripts.run_final_scripts();
  } catch (const InputError& error) {
    warn({}, fmt::format("the results stand, but the last script stopped. {}", error.what()));
  }
}

std::uint64_t Simulation::ncount() const { return prepared_->chain.ncount; }

Simulation::Prepared::Plan Simulation::Prepared::plan_for(Backend backend) const {
  const bool moves_rays = std::any_of(chain.links.begin(), chain.links.end(),
                                      [](const Link& link) { return !link.cpu_reason.empty(); });
  // The CPU regroups its rays by itself, in either mode, so cuts gain it nothing.
  if (backend == Backend::kCpu && options.mode != Mode::kFunnel && !moves_rays)
    return {Mode::kFused, one_section(chain)};
  if (options.mode == Mode::kFused)
    return {Mode::kFused, fused_sections(chain, survey_traffic(chain, threads))};
  std::vector<Section> sections = funnel_sections(chain, survey_traffic(chain, threads));
  const bool is_funnel =
      options.mode == Mode::kFunnel || moves_rays || chain.has_splits() || sections.size() > 1;
  return {is_funnel ? Mode::kFunnel : Mode::kFused, std::move(sections)};
}

Job Simulation::Prepared::job_for(const Plan& plan, SharedTallies& tallies, EventSink* events) const {
  return {.chain = chain,
          .sections = plan.sections,
          .mode = plan.mode,
          .precision = options.precision,
          .key = kernel::random_key(options.seed, options.stream_point),
          .shard = options.shard,
          .count_traffic = options.losses,
          .silent = false,
          .tallies = tallies,
          .events = events};
}

RunResult Simulation::Prepared::outline() const {
  RunResult result = heading;
  result.data_files = chain.files.notes();
  result.corrections = chain.corrections;
  result.parameters = chain.parameters;
  result.seed = options.seed;
  result.precision = options.precision;
  result.gravity = chain.gravity;
  result.has_traffic = options.losses;
  result.components = component_results(chain, std::vector<Traffic>(chain.links.size()), 0);
  for (const MonitorLayout& layout : chain.plan.monitors) result.monitors.push_back({layout});
  result.ncount_of_scripts = chain.ncount;
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    if ((link.kernel.traits & kernel::kNeedsNcount) != 0 && !link.tallies.empty() && !link.switched_off())
      result.monitor_of_weight = chain.instances[i].name;
  }
  result.scripts_overwrite_weight =
      std::any_of(chain.links.begin(), chain.links.end(), std::mem_fn(&Link::overwrites_weight));
  result.replays_particles = chain.most_rays.has_value();
  result.replayed = replayed_rays(chain);
  result.split_auto = options.split_auto;
  result.roulette = options.roulette;
  return result;
}

RunResult Simulation::Prepared::result_of(const Tallies& sums, std::uint64_t rays) const {
  RunResult result = outline();
  result.ncount = rays;
  result.components = component_results(chain, sums.traffic, rays);
  result.monitors = monitor_results(chain.plan, sums, rays);
  for (MonitorResult& monitor : result.monitors) monitor.replayed = result.replayed;
  result.streams = {{options.seed, options.shard.index, options.shard.count, rays}};
  return result;
}

RunResult Simulation::run(EventSink* events) const {
  const Ranks alone;
  Workers workers(prepared_->options, alone);
  return trace_whole(*this, workers, alone, events);
}

}  // namespace psim
