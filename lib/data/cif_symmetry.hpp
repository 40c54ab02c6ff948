#pragma once

#include <array>
#include <vector>

#include "lib/data/gemmi/symmetry.hpp"
#include "lib/data/structure_block.hpp"

namespace psim {

// Finds a CIF file's space group from its operations, or else its Hall symbol, Hermann-Mauguin symbol or
// number. Returns two groups if the choice of origin is left open. The cell is in Å and degrees.
std::vector<SpaceGroup> possible_space_groups(const StructureBlock& block,
                                              const std::array<double, 3>& lengths,
                                              const std::array<double, 3>& angles);

}  // namespace psim
