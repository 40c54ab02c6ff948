#pragma once

#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/data/crystal_structure.hpp"

namespace psim {

inline constexpr double kLeastSpacing = 0.25;  // Å

// Returns whether the lengths and angles make a cell of a size that psim accepts.
bool is_possible_cell(const CrystalStructure& structure);

// Returns the wanted least spacing in Å, or warns and returns a larger one if that has too many reflections.
double affordable_spacing(const Arguments& arguments, double volume, double wanted);

// Returns pairs ±hkl down to `spacing` in Å. `lengths` has the sites' scattering lengths, in fm.
std::vector<ncrystal::Family> reflections_of(const CrystalStructure& structure,
                                             const std::vector<double>& lengths, double spacing);

}  // namespace psim
