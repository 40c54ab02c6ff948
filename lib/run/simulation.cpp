#include "lib/run/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/cpu/engine.hpp"
#include "lib/gpu/engine.hpp"
#include "lib/run/pilot.hpp"
#include "lib/run/prepared.hpp"

namespace psim {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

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

Backend choose_backend(const RunOptions& options) {
  if (options.backend == Backend::kCpu) return Backend::kCpu;
  const std::string reason = gpu::unavailable_reason();
  if (reason.empty()) return Backend::kGpu;
  if (options.backend == Backend::kAuto && options.gpus.empty()) return Backend::kCpu;
  throw InputError(fmt::format("a GPU was asked for, but {}. Use --backend cpu.", reason));
}

std::vector<ComponentResult> component_results(const Chain& chain, const std::vector<Traffic>& traffic) {
  std::vector<ComponentResult> results;
  for (int i = 0; i < chain.size(); ++i) {
    const Instance& instance = chain.instances[i];
    const auto& faults = traffic[i].faults;
    results.push_back({instance.name, std::string(instance.type->name), instance.placement,
                       traffic[i].entered, traffic[i].weight / static_cast<double>(chain.ncount),
                       faults[kernel::kPastEntrance].rays, faults[kernel::kLoopLimit].rays,
                       faults[kernel::kNotANumber].rays});
  }
  return results;
}

void warn_of_faults(const Chain& chain, const std::vector<Traffic>& traffic) {
  const std::uint64_t often = chain.ncount / 1000;
  for (int i = 0; i < chain.size(); ++i) {
    const auto report = [&](kernel::Fate kind, std::uint64_t tolerated, const char* what) {
      const Faults& faults = traffic[i].faults[kind];
      if (faults.rays <= tolerated) return;
      warn(chain.instances[i].where,
           fmt::format("{} rays {} `--trace-ray {}` shows one.", faults.rays, what, faults.first_source));
    };
    report(kernel::kNotANumber, 0, "were lost to a NaN or an infinity.");
    report(kernel::kLoopLimit, 0, "were lost to a loop limit.");
    report(kernel::kPastEntrance, often,
           "were already past its entrance, and were absorbed. Does it overlap an earlier component?");
  }
}

// A pilot run can miss much where a script makes the first rays unlike the rest.
void warn_of_narrow_limits(const Chain& chain, const std::vector<MonitorResult>& monitors) {
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    if (link.ranges.empty()) continue;
    for (const MonitorResult& monitor : monitors) {
      const double outside = monitor.under + monitor.over;
      const double share = outside / (outside + monitor.total.w);
      if (std::count(link.tallies.begin(), link.tallies.end(), monitor.layout.tally) > 0 && share > 0.01) {
        warn(chain.instances[i].where,
             fmt::format("{:.3g} % of the intensity fell outside the limits of '{}', some of which a pilot "
                         "run chose. Give them by hand.",
                         100 * share, monitor.layout.name));
      }
    }
  }
}

}  // namespace

Simulation::Simulation(const Instrument& instrument, const RunOptions& options)
    : prepared_(new Prepared{Clock::now(), heading_of(instrument), options,
                             options.threads > 0 ? options.threads : cpu::available_threads(),
                             build_chain(instrument, options)}) {
  if (options.mode == Mode::kFused) check_fusable(prepared_->chain);
  settle_automatic_values(prepared_->chain, prepared_->threads);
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
  // The CPU packs its batches as rays die, in either mode, so cuts gain it nothing.
  const bool cuts_may_pay = backend == Backend::kGpu || moves_rays;
  if (options.mode == Mode::kFused || (options.mode == Mode::kAuto && !cuts_may_pay))
    return {Mode::kFused, one_section(chain)};
  std::vector<Section> sections = funnel_sections(chain, survey_traffic(chain, threads));
  const bool is_funnel = options.mode == Mode::kFunnel || moves_rays || sections.size() > 1;
  return {is_funnel ? Mode::kFunnel : Mode::kFused, std::move(sections)};
}

Job Simulation::Prepared::job_for(const Plan& plan, SharedTallies& tallies, EventSink* events) const {
  return {.chain = chain,
          .sections = plan.sections,
          .mode = plan.mode,
          .precision = options.precision,
          .key = kernel::random_key(options.seed, 0),
          .ncount = chain.ncount,
          .count_traffic = options.losses,
          .silent = false,
          .tallies = tallies,
          .events = events};
}

RunResult Simulation::run(EventSink* events, const Progress& progress) {
  const Chain& chain = prepared_->chain;
  const RunOptions& options = prepared_->options;
  const Backend backend = choose_backend(options);
  const Prepared::Plan plan = prepared_->plan_for(backend);
  SharedTallies tallies(chain);
  const Job job = prepared_->job_for(plan, tallies, events);
  const std::uint64_t blocks = (chain.ncount + kRaysPerBlock - 1) / kRaysPerBlock;
  const Tracers tracers =
      backend == Backend::kGpu
          ? gpu::make_tracers(job, options, prepared_->threads)
          : cpu::make_tracers(job, static_cast<int>(std::min<std::uint64_t>(prepared_->threads, blocks)),
                              options.innerloop);

  RunResult result = prepared_->heading;
  result.seconds.setup = seconds_since(prepared_->started);
  const Clock::time_point launched = Clock::now();
  trace_rays(tracers, {0, chain.ncount}, progress);
  result.seconds.trace = seconds_since(launched);

  warn_of_faults(chain, tallies.sums().traffic);
  result.data_files = chain.files.notes();
  result.parameters = chain.parameters;
  result.ncount = chain.ncount;
  result.seed = options.seed;
  result.backend = backend;
  result.mode = plan.mode;
  result.precision = options.precision;
  result.gravity = chain.gravity;
  result.has_traffic = options.losses;
  result.components = component_results(chain, tallies.sums().traffic);
  result.monitors = monitor_results(chain.plan, tallies.sums(), chain.ncount);
  warn_of_narrow_limits(chain, result.monitors);
  return result;
}

}  // namespace psim
