// The inside of a guide, and a ray's reflections in it. A kernel tells only where it has left the ray, and
// some count reflections without finding them, so for a picture they are found again here.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/base/placement.hpp"

namespace psim::pages {

// Its coordinates are straightened: z runs along its middle, and a bend is a centrifugal force.
struct Channel {
  struct WallPair {
    std::function<double(double z)> half;  // of their distance
    int slots = 1;                         // into which blades divide it
    double blade = 0;

    // Of a slot's wall on the side +1 or -1.
    double wall(int slot, double side, double z) const;
  };

  double length = 0;
  WallPair sides, lids;
  double curvature = 0;     // 1/m, towards +x
  bool looks_bent = false;  // otherwise the next component finds the ray as if the guide were straight
  bool has_curved_walls = false;
  std::optional<Vector> own_gravity{};

  // In the component's frame.
  Vector place(const Vector& straightened) const;
  // As many z as a drawing needs.
  std::vector<double> stations() const;
};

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
