// This finds a ray's reflections in a guide again, for a picture. A kernel tells only where it has left the
// ray, and some kernels count reflections without finding them.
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

// Returns the way from the entrance, through each reflection, to the exit or to where the ray was absorbed,
// all in the guide's frame. Returns nothing if that way misses where the kernel has `left` the ray, as it
// does between wavy walls.
std::vector<Waypoint> way_through(const Channel& channel, const kernel::State<double>& before,
                                  const kernel::Ray<double>& left, const Vector& gravity);

}  // namespace psim::pages
