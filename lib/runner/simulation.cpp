#include "lib/runner/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/chain/build.hpp"
#include "lib/chain/description.hpp"
#include "lib/chain/replay.hpp"
#include "lib/components/compiled/program.hpp"
#include "lib/engine/cpu/compiled_tallies.hpp"
#include "lib/engine/cpu/engine.hpp"
#include "lib/runner/aim/stored.hpp"
#include "lib/runner/compiled_on_gpu.hpp"
#include "lib/runner/pilot/overlaps.hpp"
#include "lib/runner/pilot/pilot.hpp"
#include "lib/runner/pilot/restoring_monitors.hpp"
#include "lib/runner/pilot/roulette.hpp"
#include "lib/runner/pilot/shared_state.hpp"
#include "lib/runner/pilot/survey_cache.hpp"
#include "lib/runner/written_files.hpp"

namespace psim {
namespace {

// This is a function because GCC 12 destroys a nested brace list twice if a later member's initialiser
// throws.
RunResult heading_of(const Instrument& instrument) {
  return {.name = instrument.name,
          .description = instrument.description,
          .particle = instrument.particle,
          .sources = instrument.sources};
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

void add_traffic(const std::vector<Traffic>& traffic, std::uint64_t rays,
                 std::vector<ComponentResult>& components) {
  for (std::size_t i = 0; i < components.size(); ++i) {
    ComponentResult& component = components[i];
    component.rays_entering = traffic[i].entered;
    component.intensity_entering = rays > 0 ? traffic[i].weight / static_cast<double>(rays) : 0;
    component.past_entrance = traffic[i].faults[kernel::kPastEntrance].rays;
    component.loop_limit = traffic[i].faults[kernel::kLoopLimit].rays;
    component.not_a_number = traffic[i].faults[kernel::kNotANumber].rays;
  }
}

}  // namespace

Simulation::Simulation(const Instrument& instrument, RunOptions options, bool is_brief)
    : heading_(heading_of(instrument)),
      options_(std::move(options)),
      chain_(build_chain(instrument, options_)) {
  if (options_.threads == 0) options_.threads = static_cast<int>(cpu::available_cores().size());
  options_.gravity = chain_.gravity;
  if (options_.mode == Mode::kFused) check_fusable(chain_);
  if (chain_.compiled) survey_compiled_code(chain_);
  if (!chain_.undivided.empty()) {
    if (options_.shard.count > 1) refuse_to_divide("divided into shards");
    warn({}, fmt::format("{}. So one thread traces all rays, in order.", chain_.undivided));
    options_.threads = 1;
  }
  settle_automatic_values(chain_, options_.threads);
  note_rays_taken_back(chain_, options_.threads, is_brief);
  warn_of_restoring_monitors(chain_);
  describe_components(chain_, heading_);
  aim::goals_named(chain_, options_.aim);
  if (!options_.aim.empty()) refuse_to_divide("aimed");
}

void Simulation::reduce_variance(double runs, const aim::Learned* known, std::span<const double> stored) {
  if (auto earlier = options_.aim.empty() ? std::nullopt : aim::learned_from(stored, chain_)) {
    aim::aim_as_before(chain_, options_.aim, *earlier);
    learned_ = std::make_shared<aim::Learned>(std::move(*earlier));
  } else if (!options_.aim.empty()) {
    const double rays = runs * static_cast<double>(chain_.ncount);
    learned_ =
        std::make_shared<aim::Learned>(aim::aim_at(chain_, options_.aim, rays, known, options_.threads));
  } else if (options_.split_auto) {
    aim::split_for_least_work(chain_, options_.threads);
  }
  if (options_.roulette > 0) settle_roulette(chain_, options_.roulette);
}

double Simulation::seconds_since_start() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Simulation::refuse_to_divide(std::string_view divided_so) const {
  if (chain_.undivided.empty()) return;
  throw InputError(
      fmt::format("{}. So the run cannot be {}. Make one run, or merge runs with different seeds.",
                  chain_.undivided, divided_so));
}

Backend Simulation::backend_on(Backend hardware) const {
  const bool loops_through_c = chain_.compiled && chain_.has_loops() && cpu::grain_of(chain_) > 1;
  if (hardware == Backend::kCpu || (chain_.undivided.empty() && !chain_.traces_singly && !loops_through_c))
    return hardware;
  warn({}, fmt::format("the GPU is not used: {}.",
                       loops_through_c ? "compiled monitors need all passes of a loop on one thread"
                                       : "the compiled C needs one ray after another"));
  return Backend::kCpu;
}

void Simulation::finish(const RunRequest& request, const std::string& ending) {
  if (chain_.compiled) {
    std::vector<std::string> inputs;
    for (const SourceFile& source : heading_.sources) inputs.push_back(source.path);
    for (const DataFileNote& note : chain_.files.notes()) inputs.push_back(note.path);
    deliver_written_files(*chain_.compiled->finish(), request, ending, inputs);
  }
  try {
    chain_.scripts.run_final_scripts();
  } catch (const InputError& error) {
    warn({}, fmt::format("the results stand, but the last script stopped. {}", error.what()));
  }
}

const Simulation::Plan& Simulation::plan_for(Backend backend) {
  if (plan_ && plan_->backend == backend) return *plan_;
  if (backend == Backend::kGpu && chain_.compiled) {
    write_device_code(chain_);
    if (options_.mode == Mode::kFused) check_fusable(chain_);
  }
  return *(plan_ = make_plan(backend));
}

void Simulation::move_to_cpu(int link, const std::string& reason) {
  warn(chain_.instances[link].where, fmt::format("this component runs on the CPU: {}.", reason));
  chain_.links[link].cpu_reason = reason;
  plan_.reset();
}

Simulation::Plan Simulation::make_plan(Backend backend) const {
  const bool moves_rays =
      std::ranges::any_of(chain_.links, [](const Link& link) { return !link.cpu_reason.empty(); });
  // The CPU regroups its rays by itself, in either mode, so cuts gain it nothing.
  if (backend == Backend::kCpu && options_.mode != Mode::kFunnel && !moves_rays)
    return {backend, Mode::kFused, one_section(chain_)};
  const std::vector<Traffic> traffic = options_.survey_cache
                                           ? options_.survey_cache->traffic_of(chain_, options_.threads)
                                           : survey_traffic(chain_, options_.threads);
  if (options_.mode == Mode::kFused) return {backend, Mode::kFused, fused_sections(chain_, traffic)};
  std::vector<Section> sections = funnel_sections(chain_, traffic);
  const bool is_funnel =
      options_.mode == Mode::kFunnel || moves_rays || chain_.has_splits() || sections.size() > 1;
  return {backend, is_funnel ? Mode::kFunnel : Mode::kFused, std::move(sections)};
}

Job Simulation::job_for(Backend backend, SharedTallies& tallies, EventSink* events, int beam_cut) {
  const Plan& plan = plan_for(backend);
  const bool is_cut = beam_cut > 0 && backend == Backend::kGpu;
  if (is_cut) sections_of_job_ = cut_for_beam(chain_, plan.sections, beam_cut);
  return {.chain = chain_,
          .sections = is_cut ? sections_of_job_ : plan.sections,
          .mode = plan.mode,
          .precision = options_.precision,
          .key = key(),
          .shard = options_.shard,
          .count_traffic = options_.losses,
          .silent = false,
          .tallies = tallies,
          .events = events,
          .beam_cut = beam_cut};
}

RunResult Simulation::empty_result() const {
  RunResult result = heading_;
  result.data_files = chain_.files.notes();
  result.corrections = chain_.corrections;
  result.parameters = chain_.parameters;
  result.seed = options_.seed;
  result.options = RecordedValues(options_);
  result.has_traffic = options_.losses;
  for (const MonitorLayout& layout : chain_.plan.monitors) result.monitors.push_back({layout});
  result.ncount_of_scripts = chain_.ncount;
  for (int i = 0; i < chain_.size(); ++i) {
    const Link& link = chain_.links[i];
    if ((link.kernel.traits & kernel::kNeedsNcount) != 0 && !link.tallies.empty() && !link.switched_off())
      result.monitor_of_weight = chain_.instances[i].name;
  }
  result.scripts_overwrite_weight = std::ranges::any_of(chain_.links, &Link::overwrites_weight);
  result.replays_particles = chain_.most_rays.has_value();
  result.replayed = replayed_rays(chain_);
  return result;
}

RunResult Simulation::result_of(const Tallies& sums, std::uint64_t rays) const {
  RunResult result = empty_result();
  result.ncount = rays;
  add_traffic(sums.traffic, rays, result.components);
  result.monitors = monitor_results(chain_.plan, sums, rays);
  if (chain_.compiled) chain_.compiled->update_limits(result.monitors);
  for (MonitorResult& monitor : result.monitors) monitor.replayed = result.replayed;
  result.streams = {{options_.seed, options_.shard.index, options_.shard.count, rays}};
  return result;
}

}  // namespace psim
