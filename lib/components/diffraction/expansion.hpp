// Gives a crystal every reflection for which the rows of its list stand.
#pragma once

#include <optional>
#include <vector>

#include "lib/components/diffraction/lattice.hpp"

namespace psim {

// It adds the Friedel mates to a list of half of reciprocal space, and the equivalent reflections to a
// powder's list. The result is empty if the multiplicities fit none of the lattice's Laue groups, or several
// that differ.
std::optional<std::vector<LatticeReflection>> with_all_reflections(std::vector<LatticeReflection> rows,
                                                                   const CellVectors& reciprocal);

// In 1/Å.
double wavenumber_of(const LatticeReflection& reflection, const CellVectors& reciprocal);

}  // namespace psim
