#include "lib/engine/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace psim {

void SharedTallies::take(Tallies& part) {
  // Each such ray has cost thousands of passes, so where they are the rule, going on would look like a hang.
  constexpr std::uint64_t kEndlessLoopRays = 100;
  constexpr std::size_t kSlotsAtOnce = 512;
  static constexpr std::array<kernel::Bin, kSlotsAtOnce> kEmptySlots{};
  for (const kernel::TallyLayout& tally : chain_.plan.tallies) {
    if (tally.bins > most_bins_ || part.slots.empty()) continue;  // A GPU hands its slots in by themselves.
    // Most of a large monitor is often empty, and the workers need not wait for each other to find that out.
    const std::size_t end = std::size_t{tally.first} + tally.bins + kernel::kExtraSlots;
    for (std::size_t first = tally.first; first < end; first += kSlotsAtOnce) {
      const auto slots = std::span(part.slots).subspan(first, std::min(kSlotsAtOnce, end - first));
      if (std::memcmp(slots.data(), kEmptySlots.data(), slots.size_bytes()) != 0) take(first, slots);
    }
  }
  const std::lock_guard lock(mutex_);
  sums_.take_counts(part);
  for (int i = 0; i < chain_.size(); ++i) {
    const std::uint64_t lost = sums_.traffic[i].faults[kernel::kLoopLimit].rays;
    if (chain_.links[i].jumps_back() && lost >= kEndlessLoopRays &&
        lost / chain_.links[i].lineages >= sources_ / 2) {
      throw RunError(chain_.instances[i].where,
                     fmt::format("the jump is an endless loop: it sent {} rays back {} times each. Give its "
                                 "condition a way to become false.",
                                 lost, kernel::kMaxJumpsBack));
    }
  }
}

void SharedTallies::take(std::size_t first_slot, std::span<kernel::Bin> slots) {
  const std::lock_guard lock(mutex_);
  sums_.take(first_slot, slots);
}

Tallies SharedTallies::release() {
  sources_ = 0;
  return std::exchange(sums_, Tallies(chain_.plan, chain_.links.size()));
}

}  // namespace psim
