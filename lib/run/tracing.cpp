#include "lib/run/tracing.hpp"

#include <fmt/core.h>

#include <chrono>

#include "lib/run/losses.hpp"
#include "lib/run/overlaps.hpp"

namespace psim {

Tracing::Tracing(const Simulation& simulation, const Simulation::Prepared::Plan& plan, Workers& workers,
                 const Ranks& ranks, EventSink* events, std::uint64_t rays)
    : prepared_(simulation.prepared()),
      plan_(plan),
      ranks_(ranks),
      backend_(workers.backend()),
      events_(events),
      tallies_(prepared_.chain),
      job_(prepared_.job_for(plan, tallies_, ranks.is_root() ? events : &relay_)),
      tracers_(workers.tracers_for(job_, prepared_.options, rays)),
      faults_(prepared_.chain.links.size()) {}

RunResult Tracing::trace(RayRange rays, const ShouldPause& should_pause) {
  const auto launched = std::chrono::steady_clock::now();
  const std::uint64_t traced = trace_round({ranks_, tracers_, events_, relay_}, rays, should_pause);
  Tallies sums = tallies_.withdraw();
  add_up_tallies(ranks_, sums);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - launched;
  if (!ranks_.is_root()) return {};

  rays_traced_ += traced;
  for (std::size_t i = 0; i < faults_.size(); ++i) faults_[i].include(sums.traffic[i]);
  RunResult result = prepared_.result_of(sums, traced);
  result.backend = backend_;
  result.mode = plan_.mode;
  result.ranks = ranks_.size();
  result.seconds.trace = took.count();
  return result;
}

void Tracing::warn_of_losses(const RunResult& whole) const {
  warn_of_faults(prepared_.chain, faults_, prepared_.options.stream_point == 0);
  warn_of_overlaps(job_, faults_, rays_traced_, prepared_.threads);
  warn_of_narrow_limits(prepared_.chain, whole.monitors);
}

RunResult trace_whole(const Simulation& simulation, Workers& workers, const Ranks& ranks, EventSink* events,
                      std::optional<std::uint64_t> ncount) {
  const Simulation::Prepared& prepared = simulation.prepared();
  const std::uint64_t rays = prepared.options.shard.rays_among(ncount.value_or(simulation.ncount()));
  Simulation::Prepared::Plan plan;
  std::optional<Tracing> tracing;
  ranks.together([&] {
    plan = prepared.plan_for(workers.backend());
    tracing.emplace(simulation, plan, workers, ranks, events, rays);
  });
  const std::chrono::duration<double> setup = std::chrono::steady_clock::now() - prepared.started;
  RunResult result = tracing->trace({0, rays});
  result.seconds.setup = setup.count();
  if (ranks.is_root()) tracing->warn_of_losses(result);
  return result;
}

void require_agreement_on(const Simulation& simulation, const Ranks& ranks) {
  if (ranks.size() == 1) return;
  const Simulation::Prepared& prepared = simulation.prepared();
  const Chain& chain = prepared.chain;
  const RunOptions& options = prepared.options;
  std::string texts, data, parameters, settled;
  for (const SourceFile& source : prepared.heading.sources) texts += source.text;
  for (const DataFileNote& note : chain.files.notes()) data += note.sha256;
  for (const ResolvedParameter& parameter : chain.parameters) parameters += show(parameter.value) + ' ';
  for (const Link& link : chain.links) settled += link.split ? fmt::format("{} ", link.split->copies) : "- ";
  for (const MonitorLayout& monitor : chain.plan.monitors) {
    for (const AxisLayout& axis : monitor.axes)
      settled += fmt::format("{} {} {} ", axis.low, axis.high, axis.bins);
  }
  ranks.require_agreement(
      {{"another instrument", texts},
       {"other parameters", parameters},
       {"other data files", data},
       {"another seed", fmt::format("{} {}", options.seed, options.stream_point)},
       {"another ncount or shard",
        fmt::format("{} {}/{}", chain.ncount, options.shard.index, options.shard.count)},
       {"another precision or mode", fmt::format("{} {}", name_of(options.precision), name_of(options.mode))},
       {"other options for gravity, losses or roulette",
        fmt::format("{} {} {}", chain.gravity, options.losses, options.roulette)},
       {"other split factors or monitor limits", settled}});
}

}  // namespace psim
