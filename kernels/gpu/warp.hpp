// The lanes of a warp pool their work with these functions, to save atomics.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

PSIM_FN int lane_number() { return threadIdx.x & 31; }

// The vote also brings the lanes together again. Left to itself the compiler may let them drift apart for
// good, and then a warp traces one ray at a time.
PSIM_FN bool any_lane(bool holds) { return __any_sync(~0U, holds); }

// Peers are some lanes of this warp, among them the caller's.
struct Peers {
  U32 lanes;

  PSIM_FN int count() const { return __popc(lanes); }
  PSIM_FN int first() const { return __ffs(lanes) - 1; }
  PSIM_FN bool leads() const { return first() == lane_number(); }

  // Only the leading lane gets the total. Each lane sums from itself to `link`, and doubles that reach.
  PSIM_FN double sum(double value) const {
    int link = __ffs(lanes & (0xFFFFFFFEU << lane_number())) - 1;
    for (int reach = 1; reach < count(); reach *= 2) {
      const int from = link < 0 ? lane_number() : link;
      const double more = __shfl_sync(lanes, value, from);
      const int further = __shfl_sync(lanes, link, from);
      if (link >= 0) value += more;
      link = further;
    }
    return value;
  }
};

// Returns the active lanes that have the same key.
PSIM_FN Peers peers_with(U64 key) { return {__match_any_sync(__activemask(), key)}; }

PSIM_FN int lanes_below(U32 lanes) { return __popc(lanes & ((1U << lane_number()) - 1)); }

}  // namespace psim::kernel
