// A round is one stretch of tracing by all ranks. The root hands out the rays: to its own workers, and in
// portions of a tenth of a second to the other ranks, which ask for the next before they run out.
#pragma once

#include <functional>
#include <future>

#include "lib/base/stop.hpp"
#include "lib/engine/ranks/event_relay.hpp"
#include "lib/engine/ranks/ranks.hpp"
#include "lib/engine/worker.hpp"

namespace psim {

// The root calls this often, with the number of rays handed out so far. True ends the round early.
using ShouldPause = std::function<bool(std::uint64_t dealt)>;

struct Round {
  const Ranks& ranks;
  const WorkerList& workers;  // Only the root must have any workers.
  EventSink* events;          // The root puts events here, unless this is null.
  EventRelay& relay;          // The workers of the other ranks put their events here.
  StopFlag& stop;             // Any rank's flag ends the round, and raises the root's.
  std::uint64_t grain = 1;    // See WorkQueue.
};

// Returns, on the root, how many of the rays were traced: all, or the first so many if it paused or a stop
// was requested on any rank. An error on any rank ends the round, and is thrown on all.
std::uint64_t trace_round(const Round& round, RayRange rays, const ShouldPause& should_pause);

// Waits for threads that trace rays which no queue deals, and meanwhile takes the other ranks' events to the
// root. An error on any rank is thrown on all.
void relay_events_while(const Round& round, std::vector<std::future<void>>& threads);

// Leaves the sum over all ranks in the root's tallies.
void add_up_tallies(const Ranks& ranks, Tallies& tallies);

}  // namespace psim
