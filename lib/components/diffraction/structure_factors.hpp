// Reflections from the positions of atoms.
#pragma once

#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/data/crystal_structure.hpp"

namespace psim {

inline constexpr double kLeastSpacing = 0.25;  // Å

// Whether its lengths and angles make a cell of a size that psim takes.
bool is_possible_cell(const CrystalStructure& structure);

// The wanted least spacing in Å, or with a warning a larger one if the cell has too many reflections for
// that.
double affordable_spacing(const Arguments& arguments, double volume, double wanted);

// Down to a spacing in Å; a family is a pair ±hkl. The scattering lengths, in fm, are those of the sites.
std::vector<ncrystal::Family> reflections_of(const CrystalStructure& structure,
                                             const std::vector<double>& lengths, double spacing);

}  // namespace psim
