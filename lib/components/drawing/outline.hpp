// An outline is a component's shape as lines and sheets, in its own frame.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lib/base/placement.hpp"

namespace psim::draw {

using Line = std::vector<Vector>;

// These two lie in a plane of constant z, and end where they begin.
Line rectangle_line(double left, double right, double bottom, double top, double z = 0);
Line circle_line(double radius, double centre_y = 0, double z = 0);
// The arc is about an axis along z through x = 0. Angles are in turns, from +y towards +x.
Line upright_arc(double radius, double centre_y, double from, double to, double z = 0);
// The arc is about the y axis. Angles are in turns, from +z towards +x.
Line level_arc(double radius, double y, double from = 0, double to = 1);

struct Outline {
  std::vector<Line> lines;
  // Each sheet spans two lines of equally many points, or a line and a single point.
  std::vector<std::array<std::size_t, 2>> sheets;
  bool surrounds = false;  // The outline surrounds its origin, from which rays come.

  void add_sheet(Line first, Line second);
  // Fills a convex, flat ring.
  void add_panel(Line ring);
  // Adds a sheet, and `ribs` lines across it.
  void add_wall(const Line& first, const Line& second, std::size_t ribs);
  void add_box(const Vector& low, const Vector& high);
  // These two stand about the y axis.
  void add_cylinder(double radius, double bottom, double top);
  void add_sphere(double radius);

  // Returns when a straight flight last meets a sheet. The time is negative if that sheet lies behind.
  std::optional<double> time_to_hit(const Vector& position, const Vector& velocity) const;
};

}  // namespace psim::draw
