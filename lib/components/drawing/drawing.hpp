// A component type describes its components to `psim view` with these structs.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lib/components/component_type.hpp"
#include "lib/components/drawing/outline.hpp"

namespace psim::draw {

// The points of a curved line lie about so many metres apart.
inline constexpr double kChord = 0.5;

// A Channel is the inside of a guide. Its coordinates are straightened: z runs along its middle, and a bend
// is a centrifugal force.
struct Channel {
  struct WallPair {
    std::function<double(double z)> half;  // Returns half of the distance between the walls.
    int slots = 1;                         // Blades divide the space into this many slots.
    double blade = 0;

    // Returns the position of a slot's wall on the side +1 or -1.
    double wall(int slot, double side, double z) const;
  };

  double length = 0;
  WallPair sides, lids;
  double curvature = 0;     // The unit is 1/m, and a positive bend is towards +x.
  bool looks_bent = false;  // If not, the next component finds the ray as if the guide were straight.
  bool has_curved_walls = false;
  std::optional<Vector> own_gravity{};

  // Returns the point in the component's frame.
  Vector place(const Vector& straightened) const;
  // Returns as many values of z as a drawing needs.
  std::vector<double> cross_sections() const;
};

// A Gate says when a chopper is open at its origin. Times are in seconds.
struct Gate {
  struct Opening {
    double centre, width;
  };

  double period;
  std::vector<Opening> openings;  // Each opening recurs a period later.
  // A disc's axis is at hub_y. `turn` is the time of one turn, negative if the top moves towards -x.
  double hub_y = 0, turn = 0;
  double z = 0;                        // A ray's time counts at this z.
  double radius = 0, slit_height = 0;  // Only a disc has these.

  // Returns the gate at another place on the chopper.
  Gate at(const Vector& place) const;
  // Returns the time to the nearest opening, or 0 if the gate is open.
  double time_off(double time) const;
};

struct Drawing {
  Role role = Role::kMarker;
  Outline outline;  // Without lines, the component is shown as a point.
  std::optional<Channel> channel;
  std::optional<Gate> gate;
};

}  // namespace psim::draw
