// This header sorts a crystal's reflections into cells for the search in kernels/diffraction/lattice.hpp.
#pragma once

#include <array>

#include "kernels/diffraction/lattice.hpp"
#include "lib/base/placement.hpp"
#include "lib/data/pools.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

// The vectors are a, b and c in angstrom, or a*, b* and c* in 1/angstrom.
using CellVectors = std::array<Vector, 3>;

// The cell has a along z, and b in the y-z plane.
CellVectors cell_with(const std::array<double, 3>& lengths, const std::array<double, 3>& degrees);

double volume_of(const CellVectors& cell);

// The result includes the factor 2 pi. A left-handed cell gives its reciprocal inverted, as in McStas.
CellVectors reciprocal_of(const CellVectors& cell);

struct IndexedLattice {
  kernel::ReciprocalLattice<double> lattice;
  kernel::Rotation<double> axes;  // These are the lattice's axes, in the frame of `reciprocal` and `spot`.
  std::vector<int>
      reflections{};  // Each point has the number of its reflection, among those with f2 above 0.
};

// A point's strength is its f2 times `strength_per_f2`.
IndexedLattice index_lattice(Pools& pools, const CellVectors& reciprocal,
                             std::vector<LatticeReflection> reflections, double strength_per_f2,
                             kernel::SpotShape<double> spot);

}  // namespace psim
