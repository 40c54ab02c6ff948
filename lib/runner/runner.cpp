#include "lib/runner/runner.hpp"

#include <fmt/core.h>

#include <chrono>

#include "lib/engine/cpu/compiled_tallies.hpp"
#include "lib/runner/compiled_on_gpu.hpp"
#include "lib/runner/losses.hpp"
#include "lib/runner/pilot/overlaps.hpp"

namespace psim {
namespace {

// Throws an InputError unless all ranks have come to the same instrument, data, parameters and limits.
void require_agreement_on(const Simulation& simulation, const Ranks& ranks) {
  if (ranks.size() == 1) return;
  const Chain& chain = simulation.chain();
  const RunOptions& options = simulation.options();
  std::string texts, data, parameters, settled;
  for (const SourceFile& source : simulation.empty_result().sources) texts += source.text;
  for (const DataFileNote& note : chain.files.notes()) data += note.sha256;
  for (const ResolvedParameter& parameter : chain.parameters) parameters += show(parameter.value) + ' ';
  for (const Link& link : chain.links) settled += link.split ? fmt::format("{} ", link.split->copies) : "- ";
  for (const Link& link : chain.links) settled += link.aim ? fmt::format("{} ", link.aim->boxes.size) : "";
  for (const MonitorLayout& monitor : chain.plan.monitors) {
    for (const AxisLayout& axis : monitor.axes)
      settled += fmt::format("{} {} {} ", axis.low, axis.high, axis.bins);
  }
  std::vector<Ranks::Fact> facts = {
      {"another instrument", texts},
      {"other parameters", parameters},
      {"other data files", data},
      {"another seed", fmt::format("{} {}", options.seed, options.stream_point)},
      {"another ncount or shard",
       fmt::format("{} {}/{}", chain.ncount, options.shard.index, options.shard.count)},
      {"another mode, or choice of --losses", fmt::format("{} {}", name_of(options.mode), options.losses)}};
  for (const RecordedOption& option : recorded_options())
    facts.push_back(
        {fmt::format("another choice of --{}", option.name), plain_text(option.value_in(options))});
  facts.push_back({"other split factors, aims or monitor limits", settled});
  ranks.require_agreement(facts);
}

}  // namespace

Runner::Runner(Sinks sinks, const Ranks* ranks, StopFlag* stop)
    : sinks_(std::move(sinks)),
      ranks_(ranks != nullptr ? *ranks : alone_),
      stop_(stop != nullptr ? *stop : own_stop_) {}

Hardware& Runner::hardware_for(const RunOptions& options) {
  if (hardware_ && hardware_->serves(options)) return *hardware_;
  kept_beam_.clear();
  return hardware_.emplace(options, ranks_);
}

void Runner::perform(const std::function<void()>& work) {
  const MessageScope scope(sinks_.messages);
  try {
    work();
  } catch (const RunError&) {
    kept_beam_.clear();
    hardware_.reset();  // After a fault in a kernel, a GPU works again only with a new context.
    stop_ = false;
    throw;
  } catch (...) {
    stop_ = false;
    throw;
  }
  stop_ = false;
}

std::unique_ptr<Simulation> Runner::prepare(const Instrument& instrument, const RunOptions& options) {
  const MessageScope scope(sinks_.messages);
  std::unique_ptr<Simulation> simulation;
  ranks_.together([&] {
    simulation = std::make_unique<Simulation>(instrument, options);
    simulation->reduce_variance();
  });
  return simulation;
}

Ending Runner::trace(Simulation& simulation, const Schedule& schedule) {
  const Chain& chain = simulation.chain();
  Hardware& hardware = hardware_for(simulation.options());
  require_agreement_on(simulation, ranks_);
  if (ranks_.size() > 1) ranks_.together([&] { simulation.refuse_to_divide("shared among MPI ranks"); });
  const Backend backend = simulation.backend_on(hardware.backend());
  NextRound round = ranks_.ask_root(schedule.first_round);
  if (!round.trace) return round.stop ? Ending::kStoppedEarly : Ending::kFinished;

  EventRelay relay;
  EventSink* events = ranks_.is_root() ? schedule.events() : &relay;
  SharedTallies tallies(chain);
  std::optional<Job> job;
  WorkerList workers;
  const auto start_workers = [&] {
    if (backend == Backend::kGpu && chain.compiled)
      ranks_.together([&] { try_on_gpu(simulation, hardware); });
    const int cut =
        schedule.rays_to_share ? kept_beam_.prepare(simulation, backend, *schedule.rays_to_share, events) : 0;
    if (cut > 0 && ranks_.is_root() && events != nullptr) events = &kept_beam_;
    ranks_.together([&] {
      job.emplace(simulation.job_for(backend, tallies, events, cut));
      if (cut > 0) job->pieces = &kept_beam_.pieces();
      workers =
          hardware.workers_for(backend, *job, simulation.options(), std::max(round.rays.count, chain.ncount));
    });
  };
  if (!ranks_.attempt(start_workers, schedule.on_failure)) return Ending::kFailed;

  std::uint64_t rays_traced = 0;
  std::vector<Traffic> faults(chain.links.size());
  RunResult result;
  const auto trace_a_round = [&] {
    const auto launched = std::chrono::steady_clock::now();
    const Round team{ranks_, workers, events, relay, stop_, cpu::grain_of(chain)};
    std::uint64_t rays = 0;
    Tallies sums(TallyPlan{}, 0);
    if (job->beam_cut > 0) {
      sums = tallies.release();
      rays = kept_beam_.trace(team, *job, round.rays, schedule.should_pause, sums);
    } else {
      rays = trace_round(team, round.rays, schedule.should_pause);
      sums = tallies.release();
      add_up_tallies(ranks_, sums);
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - launched;
    // Replayed particles are read while the rays are traced, so their file may have been overwritten.
    if (chain.most_rays) ranks_.together([&] { chain.files.require_unchanged(); });
    if (!ranks_.is_root()) return;
    rays_traced += rays;
    for (std::size_t i = 0; i < faults.size(); ++i) faults[i].include(sums.traffic[i]);
    result = simulation.result_of(sums, rays);
    result.backend = backend;
    result.mode = job->mode;
    result.ranks = ranks_.size();
    result.seconds.trace = took.count();
  };
  while (round.trace) {
    if (!ranks_.attempt(trace_a_round, schedule.on_failure)) return Ending::kFailed;
    round = ranks_.ask_root([&] { return schedule.next_round(std::move(result)); });
  }

  if (const RunResult* total = ranks_.is_root() ? schedule.total() : nullptr) {
    warn_of_faults(chain, faults, simulation.options().stream_point == 0);
    warn_of_overlaps(*job, faults, rays_traced, simulation.options().threads);
    warn_of_narrow_limits(chain, total->monitors);
  }
  return round.stop ? Ending::kStoppedEarly : Ending::kFinished;
}

RunResult Runner::run(Simulation& simulation, EventSink* events, std::optional<std::uint64_t> ncount) {
  const std::uint64_t rays = simulation.options().shard.rays_among(ncount.value_or(simulation.ncount()));
  const auto report = [&](std::uint64_t done) {
    sinks_.progress(static_cast<double>(done), static_cast<double>(rays));
    return false;
  };
  RunResult result;
  const auto keep = [&](RunResult last) {
    result = std::move(last);
    result.seconds.total = simulation.seconds_since_start();
    result.seconds.setup = result.seconds.total - result.seconds.trace;
    report(rays);
    return NextRound{};
  };
  const NextRound all_rays{.trace = true, .rays = {0, rays}};
  perform([&] {
    trace(simulation, {.first_round = [&] { return all_rays; },
                       .next_round = keep,
                       .should_pause = report,
                       .events = [&] { return events; },
                       .total = [&] { return &result; }});
  });
  return result;
}

}  // namespace psim
