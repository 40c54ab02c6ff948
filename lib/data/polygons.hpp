#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"

namespace psim {

// Polygons holds the surface in an OFF, PLY or STL file, cut into triangles.
struct Polygons {
  explicit Polygons(const DataFile& file);

  // An edge is open if an odd number of triangles meet at it. Without one, the surface has an inside.
  bool is_closed() const { return !open_edge(); }
  // Names an open edge in the file's coordinates, as in "the edge from (0, 0, 1) to (0, 1, 1) of polygon 4".
  std::optional<std::string> open_edge() const;

  struct Triangle {
    std::array<int, 3> corners;  // These index the vertices.
    int polygon;                 // Polygons count from 0, in the file's order.
  };

  std::vector<Vector> vertices;     // The vertices are welded, so no two are at one place.
  std::vector<Triangle> triangles;  // There is at least one.
};

}  // namespace psim
