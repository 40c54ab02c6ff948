// These functions find out which triangles of a mesh meet.
#pragma once

#include <array>
#include <vector>

#include "lib/data/polygons.hpp"

namespace psim {

struct MeshEdge {
  std::array<int, 2> ends;  // These index the vertices, and the lower comes first.
  int polygon;
};

// Returns the edges at which an odd number of triangles meet.
std::vector<MeshEdge> open_edges(const Polygons& mesh);

// Makes one vertex of those that are at one place. Where that leaves edges open, it also joins those of their
// ends that differ only by rounding, as at the seam of a body of revolution.
void weld(Polygons& mesh);

}  // namespace psim
