// Where one source ray can hit a tally many times, a hash table holds what it has brought to each slot.
#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/warp.hpp"

namespace psim::kernel {

// `source` is the low half of the source ray's number.
PSIM_FN U64 ray_sum_key(U32 source, U32 slot) { return U64(source) << 32 | (slot + 1); }

// Adds to a source ray's sum in one slot, and returns the gain in its square. The whole warp must call this.
// It counts the entries that any lane has `opened`.
PSIM_FN double add_to_ray_sum(const Launch& launch, U32 source, U32 slot, double weight, bool adds,
                              U32& opened) {
  constexpr int kMostProbes = 128;
  constexpr int kProbesBeforeCheck = 8;  // Longer searches check for an earlier overflow.
  const U64 key = ray_sum_key(source, slot);
  U32 index = spread(source, slot) - 1;
  bool searches = adds;
#pragma unroll 1
  for (int probe = 0; any_lane(searches); ++probe) {
    if (probe == kMostProbes) atomicOr(&launch.status->overflow, U64(kSumsFull));
    if (probe == kMostProbes ||
        (probe == kProbesBeforeCheck && any_lane(__ldcg(&launch.status->overflow) != 0)))
      break;
    U64 owner = key;
    if (searches) {
      index = (index + 1) & launch.ray_sums_mask;
      owner = atomicCAS(&launch.ray_sums[index].key, U64(0), key);
    }
    opened += __popc(__ballot_sync(~0U, owner == 0));
    searches = owner != 0 && owner != key;
  }
  return adds ? gain_in_square(atomicAdd(&launch.ray_sums[index].sum, weight), weight) : 0;
}

}  // namespace psim::kernel
