#pragma once

#include "lib/ranks/round.hpp"
#include "lib/run/prepared.hpp"
#include "lib/run/workers.hpp"

namespace psim {

// A simulation on the workers of all ranks, for as many rounds as are wanted.
class Tracing {
 public:
  // Compiles and loads the kernels for about so many rays, and does not communicate. `events` counts on the
  // root alone; without it, event lists keep only their totals.
  Tracing(const Simulation& simulation, const Simulation::Prepared::Plan& plan, Workers& workers,
          const Ranks& ranks, EventSink* events, std::uint64_t rays);

  // For all ranks to call. The root gets the result of the rays that this round traced; see trace_round.
  RunResult trace(RayRange rays, const ShouldPause& should_pause = {});

  // On the root: of rays lost to faults in these rounds, and of automatic limits that `whole` shows too
  // narrow.
  void warn_of_losses(const RunResult& whole) const;

 private:
  const Simulation::Prepared& prepared_;
  const Simulation::Prepared::Plan& plan_;
  const Ranks& ranks_;
  Backend backend_;
  EventSink* events_;
  EventRelay relay_;
  SharedTallies tallies_;
  Job job_;
  Tracers tracers_;
  std::uint64_t rays_traced_ = 0;
  std::vector<Traffic> faults_;
};

// All the simulation's rays, or its shard's, in one round. For all ranks to call; the root gets the result.
// `ncount` takes the place of the simulation's, which scripts still see.
RunResult trace_whole(const Simulation& simulation, Workers& workers, const Ranks& ranks,
                      EventSink* events = nullptr, std::optional<std::uint64_t> ncount = std::nullopt);

// Throws an InputError unless all ranks have come to the same instrument, data, parameters and limits.
void require_agreement_on(const Simulation& simulation, const Ranks& ranks);

}  // namespace psim
