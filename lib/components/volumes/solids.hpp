// These functions read the shapes of volumes.
#pragma once

#include "lib/components/volumes/declarations.hpp"

namespace psim::volumes {

using ReadSolid = kernel::PlacedSolid<double>(const Arguments&);
ReadSolid read_box, read_cylinder, read_sphere, read_cone, read_mesh;

// Returns the solid and, if `thickness` makes it hollow, its cavity.
std::vector<kernel::PlacedSolid<double>> with_cavity(const Arguments& arguments,
                                                     const kernel::PlacedSolid<double>& solid);

// Sets the hull and the padding of a volume whose solids are known.
void add_hull(DeclaredVolume& volume, const Pools& pools);

// Returns the corners of a box at -z and then those at +z, each in the order of draw::rectangle_line.
std::array<std::vector<Vector>, 2> ends_of_box(const kernel::PlacedSolid<double>& box);

// Returns what a kernel needs to read the pools on the host.
kernel::Surroundings<double> surroundings_of(const Pools& pools);

}  // namespace psim::volumes
