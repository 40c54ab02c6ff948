#pragma once

#include <array>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"

namespace psim {

// Polygons holds the surface in an OFF or PLY file, cut into triangles.
struct Polygons {
  explicit Polygons(const DataFile& file);

  // Returns whether every edge is shared, so that the surface has an inside.
  bool is_closed() const;

  struct Triangle {
    std::array<int, 3> corners;  // These index the vertices.
    int polygon;                 // Polygons count from 0, in the file's order.
  };

  std::vector<Vector> vertices;
  std::vector<Triangle> triangles;  // There is at least one.
};

}  // namespace psim
