// The lanes of a warp pool their work with these functions, which the whole warp must call.
//
// A kernel should have no vote, match or shuffle among only some lanes. With a single one, the compiler no
// longer trusts the warp to be together anywhere, and keeps the place in the chain in every thread's
// registers.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

PSIM_FN int lane_number() { return threadIdx.x & 31; }

PSIM_FN bool any_lane(bool holds) { return __any_sync(~0U, holds); }

// Tells the compiler that all lanes hold the same value.
PSIM_FN int in_all_lanes(int value) { return __shfl_sync(~0U, value, 0); }

// Peers are some lanes of this warp, among them the caller's.
struct Peers {
  U32 lanes;

  PSIM_FN int count() const { return __popc(lanes); }
  PSIM_FN bool leads() const { return __ffs(lanes) - 1 == lane_number(); }

  // Only the leading lane gets the totals. Each lane sums from itself to `link`, and doubles that reach.
  template <class... Value>
  PSIM_FN void add_up(Value&... values) const {
    const int own = lane_number();
#pragma unroll 1
    for (int link = __ffs(lanes & (0xFFFFFFFEU << own)) - 1; any_lane(link >= 0);) {
      const int from = link < 0 ? own : link;
      ((values += only_if(link >= 0, __shfl_sync(~0U, values, from))), ...);
      link = __shfl_sync(~0U, link, from);
    }
  }
};

// Returns the lanes that take part with the same key. One that does not take part is alone.
template <class Key>
PSIM_FN Peers peers_with(Key key, bool takes_part) {
  const U32 alike = __match_any_sync(~0U, only_if(takes_part, key)) & __ballot_sync(~0U, takes_part);
  return {takes_part ? alike : 1U << lane_number()};
}

PSIM_FN int lanes_below(U32 lanes) { return __popc(lanes & ((1U << lane_number()) - 1)); }

PSIM_FN void prefetch(const void* global_memory) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(global_memory)));
}

}  // namespace psim::kernel
