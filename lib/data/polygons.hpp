#pragma once

#include <array>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"

namespace psim {

// The surface in an OFF or PLY file, cut into triangles.
struct Polygons {
  explicit Polygons(const DataFile& file);

  // Whether every edge is shared, so that the surface has an inside.
  bool is_closed() const;

  struct Triangle {
    std::array<int, 3> corners;  // among the vertices
    int polygon;                 // in the file's order, from 0
  };

  std::vector<Vector> vertices;
  std::vector<Triangle> triangles;  // one or more
};

}  // namespace psim
