#pragma once

#include <optional>
#include <vector>

#include "lib/components/diffraction/lattice.hpp"

namespace psim {

// Adds the Friedel mates to a list of half of reciprocal space, and the equivalent reflections to a powder's
// list. Returns nothing if the multiplicities fit no Laue group of the lattice, or several that differ.
std::optional<std::vector<LatticeReflection>> with_all_reflections(std::vector<LatticeReflection> rows,
                                                                   const CellVectors& reciprocal);

// Returns the length of the reflection's lattice vector, in 1/Å.
double wavenumber_of(const LatticeReflection& reflection, const CellVectors& reciprocal);

}  // namespace psim
