// One stretch of tracing by all ranks. The root deals out the rays: to its own workers, and in leases of a
// tenth of a second to the other ranks, which ask for the next before they run out.
#pragma once

#include <functional>

#include "lib/base/stop.hpp"
#include "lib/engine/ranks/event_relay.hpp"
#include "lib/engine/ranks/ranks.hpp"
#include "lib/engine/worker.hpp"

namespace psim {

// Called often on the root, with the rays dealt so far. True ends the round early.
using ShouldPause = std::function<bool(std::uint64_t dealt)>;

struct Round {
  const Ranks& ranks;
  const WorkerList& workers;  // only the root must have any
  EventSink* events;          // the root's; may be null
  EventRelay& relay;          // where the workers of the other ranks put theirs
  StopFlag& stop;             // Any rank's flag ends the round, and raises the root's.
};

// Returns, on the root, how many of the rays were traced: all, or the first so many if it paused or a stop
// was requested on any rank. An error on any rank ends the round, and is thrown on all.
std::uint64_t trace_round(const Round& round, RayRange rays, const ShouldPause& should_pause);

// Leaves the sum over all ranks in the root's.
void add_up_tallies(const Ranks& ranks, Tallies& tallies);

}  // namespace psim
