#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/warp.hpp"

namespace psim::kernel {

extern __shared__ double shared_memory[];

// Each block has its own copy of the small tallies.
struct SharedSlots {
  int count;

  PSIM_FN double& weight(int i) const { return shared_memory[i]; }
  PSIM_FN double& weight2(int i) const { return shared_memory[count + i]; }
  PSIM_FN U32& rays(int i) const { return reinterpret_cast<U32*>(shared_memory + count + count)[i]; }
};

PSIM_FN void add_to_bin(Bin& bin, const Bin& part) {
  atomicAdd(&bin.rays, part.rays);
  atomicAdd(&bin.weight, part.weight);
  atomicAdd(&bin.weight2, part.weight2);
}

PSIM_FN void open_tallies(const Launch& launch) {
  const SharedSlots shared{launch.shared_slots};
#pragma unroll 1
  for (int i = threadIdx.x; i < shared.count; i += blockDim.x) {
    shared.weight(i) = shared.weight2(i) = 0;
    shared.rays(i) = 0;
  }
  __syncthreads();
}

PSIM_FN void close_tallies(const Launch& launch, const TallyPlace* places) {
  const SharedSlots shared{launch.shared_slots};
  __syncthreads();
#pragma unroll 1
  for (int tally = launch.first_tally; tally < launch.end_tally; ++tally) {
    const TallyPlace& place = places[tally];
#pragma unroll 1
    for (int slot = place.first_shared_slot + threadIdx.x; slot < place.layout.bins + kExtraSlots;
         slot += blockDim.x) {
      Bin sum{};
#pragma unroll 1
      for (int replica = 0; replica < 1 << place.replica_bits; ++replica) {
        const int i = place.shared_index(slot, replica);
        sum = {sum.rays + shared.rays(i), sum.weight + shared.weight(i), sum.weight2 + shared.weight2(i)};
      }
      if (sum.rays > 0 || sum.weight2 != 0) add_to_bin(launch.slots[place.layout.first + slot], sum);
    }
  }
}

// The whole warp must call this. Shared memory has no atomic addition of doubles, so the lanes that add to
// one of its slots take turns. Where their count of rays shows a crowd, they pool their weights first.
PSIM_FN void add_to_tally(const Launch& launch, const TallyPlace& place, int slot, bool adds, U32 rays,
                          double weight, double weight2) {
  constexpr U32 kCrowd = 4;
  const U32 number = place.layout.first + slot;
  Bin* const bin = launch.slots + number;
  bool adds_globally = adds && slot < place.first_shared_slot;
  // Global memory serves the additions to one slot in turn too. There, two neighbours in one slot suggest a
  // crowd.
  if (const U32 key = adds_globally ? number : ~U32(lane_number());
      any_lane(__shfl_xor_sync(~0U, key, 1) == key)) {
    const Peers crowd = peers_with(number, adds_globally);
    crowd.add_up(rays, weight, weight2);
    adds_globally = adds_globally && crowd.leads();
  }
  if (adds_globally) add_to_bin(*bin, {rays, weight, weight2});
  __syncwarp();
  adds = adds && slot >= place.first_shared_slot;
  if (!any_lane(adds)) return;
  const SharedSlots shared{launch.shared_slots};
  const int i = place.shared_index(slot, threadIdx.x & ((1 << place.replica_bits) - 1));
  const U32 before = adds ? atomicAdd(&shared.rays(i), rays) : 0;
  if (before + rays < rays) atomicAdd(&bin->rays, U64(1) << 32);  // This is the carry.
  __syncwarp();
  if (any_lane(adds && static_cast<volatile U32&>(shared.rays(i)) - before >= kCrowd * rays)) {
    const Peers crowd = peers_with(i, adds);
    crowd.add_up(weight, weight2);
    adds = adds && crowd.leads();
  }
  if (adds) {
    atomicAdd(&shared.weight(i), weight);
    atomicAdd(&shared.weight2(i), weight2);
  }
  __syncwarp();
}

}  // namespace psim::kernel
