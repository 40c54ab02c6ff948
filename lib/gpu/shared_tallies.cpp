#include "lib/gpu/shared_tallies.hpp"

#include <algorithm>
#include <vector>

namespace psim::gpu {

int place_in_shared_memory(std::span<kernel::TallyPlace> tallies) {
  constexpr int kRoom = 2048;                // 40 kB, with which four blocks still fit a multiprocessor
  constexpr int kMostReplicatedSlots = 512;  // beyond this, hits are spread well enough
  constexpr int kMostReplicaBits = 5;        // a replica for each lane
  const auto slots_of = [](const kernel::TallyPlace* tally) {
    return (tally->layout.bins + kernel::kExtraSlots) << tally->replica_bits;
  };

  // The fewer its bins, the more a tally suffers in global memory.
  std::vector<kernel::TallyPlace*> chosen;
  for (kernel::TallyPlace& tally : tallies) chosen.push_back(&tally);
  std::stable_sort(chosen.begin(), chosen.end(), [&](auto* a, auto* b) { return slots_of(a) < slots_of(b); });
  int used = 0;
  std::size_t fitting = 0;
  while (fitting < chosen.size() && used + slots_of(chosen[fitting]) <= kRoom)
    used += slots_of(chosen[fitting++]);
  chosen.resize(fitting);

  for (int round = 0; round < kMostReplicaBits; ++round) {
    for (kernel::TallyPlace* tally : chosen) {
      if (2 * slots_of(tally) > kMostReplicatedSlots || used + slots_of(tally) > kRoom) break;
      used += slots_of(tally);
      ++tally->replica_bits;
    }
  }
  int first = 0;
  for (kernel::TallyPlace* tally : chosen) {
    tally->first_shared = first;
    first += slots_of(tally);
  }
  return used;
}

}  // namespace psim::gpu
