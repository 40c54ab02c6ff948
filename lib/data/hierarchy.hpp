#pragma once

#include "kernels/geometry/mesh.hpp"
#include "lib/data/polygons.hpp"
#include "lib/data/pools.hpp"

namespace psim {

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
