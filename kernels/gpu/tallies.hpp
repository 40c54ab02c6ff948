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
  for (int i = threadIdx.x; i < shared.count; i += blockDim.x) {
    shared.weight(i) = shared.weight2(i) = 0;
    shared.rays(i) = 0;
  }
  __syncthreads();
}

PSIM_FN void close_tallies(const Launch& launch, const TallyPlace* places) {
  const SharedSlots shared{launch.shared_slots};
  __syncthreads();
  for (int tally = launch.first_tally; tally < launch.end_tally; ++tally) {
    const TallyPlace& place = places[tally];
    for (int slot = place.first_shared_slot + threadIdx.x; slot < place.layout.bins + kExtraSlots;
         slot += blockDim.x) {
      Bin sum{};
      for (int replica = 0; replica < 1 << place.replica_bits; ++replica) {
        const int i = place.shared_index(slot, replica);
        sum = {sum.rays + shared.rays(i), sum.weight + shared.weight(i), sum.weight2 + shared.weight2(i)};
      }
      if (sum.rays > 0 || sum.weight2 != 0) add_to_bin(launch.slots[place.layout.first + slot], sum);
    }
  }
}

PSIM_FN void add_to_tally(const Launch& launch, const TallyPlace& place, int slot, U32 rays, double weight,
                          double weight2) {
  Bin& bin = launch.slots[place.layout.first + slot];
  if (slot < place.first_shared_slot) return add_to_bin(bin, {rays, weight, weight2});
  const SharedSlots shared{launch.shared_slots};
  const int i = place.shared_index(slot, threadIdx.x & ((1 << place.replica_bits) - 1));
  // This is the carry.
  if (atomicAdd(&shared.rays(i), rays) + rays < rays) atomicAdd(&bin.rays, U64(1) << 32);
  atomicAdd(&shared.weight(i), weight);
  atomicAdd(&shared.weight2(i), weight2);
}

// `source` is the low half of the source ray's number.
PSIM_FN U64 ray_sum_key(U32 source, U32 slot) { return U64(source) << 32 | (slot + 1); }

// Adds to a source ray's sum in one slot, and returns the gain in its square.
PSIM_FN double add_to_ray_sum(const Launch& launch, U32 source, U32 slot, double weight, U32& opened) {
  constexpr int kMostProbes = 128;
  constexpr int kProbesBeforeCheck = 4;  // Longer searches check for an earlier overflow.
  const U64 key = ray_sum_key(source, slot);
  const U32 start = spread(source, slot);
  for (int probe = 0; probe < kMostProbes; ++probe) {
    if (probe == kProbesBeforeCheck && static_cast<volatile U64&>(launch.status->overflow) != 0) return 0;
    RaySum& entry = launch.ray_sums[(start + probe) & launch.ray_sums_mask];
    const U64 owner = atomicCAS(&entry.key, U64(0), key);
    if (owner == 0) ++opened;
    if (owner == 0 || owner == key) return gain_in_square(atomicAdd(&entry.sum, weight), weight);
  }
  atomicOr(&launch.status->overflow, U64(kSumsFull));
  return 0;
}

// Scores a tally that one source ray can hit many times. Returns how many entries of the table it opened.
PSIM_OUTLINED U32 score_correlated(const Launch& launch, const TallyPlace& place, U32 source, int slot,
                                   double weight) {
  const TallyLayout& layout = place.layout;
  U32 opened = 0;
// The copies of a ray sit in neighbouring lanes. They all add to its total, and often to one bin.
#pragma unroll 1
  while (true) {
    const Peers copies = peers_with(ray_sum_key(source, layout.first + slot));
    weight = copies.sum(weight);
    if (!copies.leads()) break;
    add_to_tally(launch, place, slot, copies.count(), weight,
                 add_to_ray_sum(launch, source, layout.first + slot, weight, opened));
    if (layout.bins == 1 || slot >= layout.bins) break;
    slot = layout.bins + kTotalSlot;
  }
  return opened;
}

}  // namespace psim::kernel
