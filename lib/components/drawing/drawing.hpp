// What a component type tells `psim view` about one of its components.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lib/components/component_type.hpp"
#include "lib/components/drawing/outline.hpp"

namespace psim::draw {

// The points of a curved line lie about so many metres apart.
inline constexpr double kChord = 0.5;

// The inside of a guide. Its coordinates are straightened: z runs along its middle, and a bend is a
// centrifugal force.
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
  std::vector<double> cross_sections() const;
};

// When a chopper is open at its origin. In seconds.
struct Gate {
  struct Opening {
    double centre, width;
  };

  double period;
  std::vector<Opening> openings;  // each comes again a period later
  // Of a disc: the y of its axis, and the time of a turn, negative if its top moves towards -x.
  double hub_y = 0, turn = 0;
  double z = 0;  // at which a ray's time counts

  // The same at another place on the chopper.
  Gate at(const Vector& place) const;
  // To the nearest open time; 0 if it is open.
  double time_off(double time) const;
};

struct Drawing {
  Role role = Role::kMarker;
  Outline outline;  // Without lines, the component is shown as a point.
  std::optional<Channel> channel;
  std::optional<Gate> gate;
};

}  // namespace psim::draw
