#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/data/crystal_structure.hpp"

namespace psim {

inline constexpr double kLeastSpacing = 0.25;  // Å

// Returns whether the lengths and angles make a cell of a size that psim accepts.
bool is_possible_cell(const CrystalStructure& structure);

// Returns the spacing in Å below which a cell of that volume has too many reflections.
double least_affordable_spacing(double volume);

// Returns the wanted least spacing in Å, or warns and returns a larger one if that has too many reflections.
double affordable_spacing(const Arguments& arguments, double volume, double wanted);

// Returns the sum of a site's phase factors, with its occupancy and its Debye-Waller factor.
std::complex<double> geometric_factor(const AtomSite& site, const Vector& hkl, double q);

// This gives the scattering length of a site, in fm, at a momentum transfer in 1/Å.
using ScatteringLengths = std::function<double(std::size_t site, double q)>;

// Returns pairs ±hkl down to `spacing` in Å.
std::vector<ncrystal::Family> reflections_of(const CrystalStructure& structure,
                                             const ScatteringLengths& lengths, double spacing);

}  // namespace psim
