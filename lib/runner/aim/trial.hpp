// A trial is a pilot run that lists the hits of some monitors, and counts the work that its rays cost.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/chain/chain.hpp"

namespace psim::aim {

// A goal is a monitor whose error is to be made small.
struct Goal {
  int link = 0;
  const MonitorLayout* layout = nullptr;  // This is set only for tallied hits.
  // Compiled code fills its bins by itself, so its hits are the rays that have scattered. Where few rays
  // reach a monitor, those that leave an earlier link show which draws lead nowhere, whatever their weights.
  enum class Hits { kTallied, kScattered, kLeaving } hits = Hits::kTallied;
};

struct Hit {
  std::uint64_t source;
  kernel::U32 lineage;
  int bin;
  double weight;
  double factor;  // The boxes have multiplied the weight by this.
};

// This is the work of the source rays that fell in one box.
struct BoxWork {
  std::uint64_t rays = 0, work = 0;
};

// Work is counted, and not timed, so that every process learns the same. Its unit is a slit's work on one
// ray.
std::uint64_t work_of(const Link& link, const Traffic& traffic);

struct Trial {
  std::uint64_t rays = 0, work = 0, work_of_hits = 0;
  std::vector<Traffic> traffic;
  std::vector<std::vector<Hit>> hits;  // Each goal has a list, in the order of the source rays.
  std::vector<BoxWork> boxes;  // These are the boxes of the first aimed link, unless a split precedes it.

  // Returns how many source rays have hit that goal.
  std::size_t sources_at(std::size_t goal) const;
};

struct TrialSize {
  std::uint64_t first_ray, work;
  std::size_t sources;
};

// Traces rays until each goal is hit by so many source rays, or so much work is done. The result does not
// depend on the number of threads.
Trial run_trial(const Chain& chain, const std::vector<Goal>& goals, const TrialSize& size, int threads);

// Returns the pilots' key and the chain's pools.
kernel::Surroundings<double> trial_context(const Chain& chain);

}  // namespace psim::aim
