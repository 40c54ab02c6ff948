// A ray's reflections in a guide. A kernel tells only where it has left the ray, and some count reflections
// without finding them, so for a picture they are found again here.
#pragma once

#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/components/drawing/drawing.hpp"

namespace psim::pages {

using draw::Channel;

struct Waypoint {
  Vector position;
  double time;
};

// From the entrance, through each reflection, to the exit or to where the ray was absorbed. All is in the
// guide's frame. Empty unless this leads to where the kernel has `left` the ray, as it does not between wavy
// walls.
std::vector<Waypoint> way_through(const Channel& channel, const kernel::State<double>& before,
                                  const kernel::Ray<double>& left, const Vector& gravity);

}  // namespace psim::pages
