#include "lib/engine/gpu/shared_tallies.hpp"

#include <algorithm>

#include <vector>

namespace psim::gpu {

int place_in_shared_memory(std::span<kernel::TallyPlace> tallies, std::size_t bytes) {
  using kernel::TallyPlace;
  const auto room = static_cast<int>(bytes / kernel::kSharedBytesPerSlot);
  constexpr int kMostReplicatedSlots = 512;  // Beyond this, hits are spread well enough.
  constexpr int kMostReplicaBits = 5;        // This gives a replica for each lane.
  const auto slots_of = [](const TallyPlace& tally) {
    return (tally.layout.bins + kernel::kExtraSlots - tally.first_shared_slot) << tally.replica_bits;
  };

  // The fewer its bins, the more a tally suffers in global memory.
  std::vector<TallyPlace*> order;
  for (TallyPlace& tally : tallies) {
    if (!tally.layout.scored_later) order.push_back(&tally);  // Another kernel would not find it there.
  }
  std::stable_sort(order.begin(), order.end(),
                   [](auto* a, auto* b) { return a->layout.bins < b->layout.bins; });
  int used = 0;
  const auto grow_each = [&](const auto& grow) {
    for (TallyPlace* tally : order) {
      TallyPlace grown = *tally;
      grow(grown);
      const int more = slots_of(grown) - slots_of(*tally);
      if (used + more > room) continue;
      used += more;
      *tally = grown;
    }
  };
  grow_each([](TallyPlace& tally) { tally.first_shared_slot = tally.layout.bins; });
  grow_each([](TallyPlace& tally) { tally.first_shared_slot = 0; });
  for (int round = 0; round < kMostReplicaBits; ++round) {
    grow_each([&](TallyPlace& tally) {
      tally.replica_bits += 2 * slots_of(tally) <= kMostReplicatedSlots ? 1 : 0;
    });
  }
  int offset = 0;
  for (TallyPlace& tally : tallies) {
    tally.shared_offset = offset;
    offset += slots_of(tally);
  }
  return used;
}

}  // namespace psim::gpu
