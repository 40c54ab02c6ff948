// Pixels say where the pixel ids of an event list lie, in the frame of its component.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

inline constexpr const char* kPixelColumn = "pixel_id";

struct Pixel {
  Vector centre;
  std::array<Vector, 4> corners;  // The corners go round the edge. A triangle repeats its last.
};

struct Pixels {
  enum class Surface { kPlane, kCylinder, kSphere, kMesh };

  Surface surface = Surface::kPlane;
  std::int64_t first_id = 0;
  double radius = 0;
  // A plane has the axes x and y, a cylinder longitude and y, and a sphere longitude and latitude. They come
  // in either order, and the ids run along the first.
  std::array<AxisLayout, 2> axes{};
  std::vector<Pixel> polygons{};  // A mesh has these in place of axes.

  std::size_t size() const;
  bool has(std::int64_t id) const {
    return id >= first_id && id - first_id < static_cast<std::int64_t>(size());
  }
  Pixel operator[](std::size_t index) const;

  bool runs_across() const { return axes[0].name == "x" || axes[0].name == "longitude"; }
  const AxisLayout& across() const { return axes[runs_across() ? 0 : 1]; }
  const AxisLayout& upward() const { return axes[runs_across() ? 1 : 0]; }
  // Returns the pixel's size in metres on a plane or a cylinder.
  double width() const;
  double height() const { return upward().step(); }
};

}  // namespace psim
