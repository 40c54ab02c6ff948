// The space group of a CIF file.
#pragma once

#include <array>
#include <vector>

#include "lib/data/gemmi/symmetry.hpp"
#include "lib/data/structure_block.hpp"

namespace psim {

// From the listed operations, or else the Hall symbol, the Hermann-Mauguin symbol or the number. There are
// two where the file leaves the choice of origin open. The cell is in Å and degrees.
std::vector<SpaceGroup> possible_space_groups(const StructureBlock& block,
                                              const std::array<double, 3>& lengths,
                                              const std::array<double, 3>& angles);

}  // namespace psim
