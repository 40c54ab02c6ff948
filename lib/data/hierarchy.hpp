#pragma once

#include "kernels/geometry/mesh.hpp"
#include "lib/data/polygons.hpp"
#include "lib/data/pools.hpp"

namespace psim {

using Bounds = kernel::Bounds<double>;

Bounds bounds_of(const std::vector<Vector>& points);

// This is a hierarchy of bounding boxes over any items, laid out as in kernel::Mesh.
struct Hierarchy {
  // Each box is wider than its items by the margin, on every side.
  Hierarchy(const std::vector<Bounds>& items, double margin, int most_in_leaf);

  std::vector<Bounds> boxes;
  std::vector<int> skips, first_items;
  std::vector<int> order;  // These are the items' numbers, leaf by leaf.

 private:
  void add(const std::vector<Bounds>& items, int first, int end, const Vector& margin, int most_in_leaf);
};

// A MeshFit says how a file's coordinates become a component's.
struct MeshFit {
  // This is the size of the bounding box. As in McStas, a side that is 0 takes the scale of another: x that
  // of z or else y, and y and z that of the last side given. If all are 0, the file is in metres.
  Vector size;
  bool centred;  // The bounding box is centred on the origin.
};

std::vector<Vector> fitted(std::vector<Vector> vertices, const MeshFit& fit);

kernel::Mesh<double> make_mesh(Pools& pools, const Polygons& polygons, const MeshFit& fit);

}  // namespace psim
