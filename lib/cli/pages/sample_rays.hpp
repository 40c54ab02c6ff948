// This chooses rays to draw: some that reach the goal, however few do, and some lost ones.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/cli/pages/drawing.hpp"
#include "lib/cli/pages/ray_path.hpp"
#include "lib/runner/simulation.hpp"

namespace psim::pages {

struct RaySearch {
  std::uint64_t wanted;  // This many rays should reach the goal.
  std::uint64_t most_rays;
  double most_seconds;
  std::string goal;  // This names a component, or is empty.
};

struct SampleRays {
  int goal = 0;
  int reached = -1;  // This is the furthest link, up to the goal, that a ray got to.
  bool is_goal_reached = false;
  std::uint64_t searched = 0;
  // The arriving rays got to `reached`, and were sampled according to their weights.
  std::vector<RayPath> arriving, lost;
};

// Throws an InputError if there is no such goal.
SampleRays sample_rays(const Simulation& simulation, const std::vector<Drawing>& drawings,
                       const RaySearch& search);

}  // namespace psim::pages
