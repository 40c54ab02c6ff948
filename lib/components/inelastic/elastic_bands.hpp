// Isotropic_Sqw takes its elastic tables as bands of S(q).
#pragma once

#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/components/inelastic/structure_factor.hpp"
#include "lib/data/table.hpp"

namespace psim {

// Reads rows of q and S(q). Values up to `threshold` count as 0.
std::vector<ElasticBand> structure_factor_bands(const Table& table, double threshold);

// Reads a list of powder lines, and the parameters powder_*. The contents include the cross-section of a
// cell, in barn. `number_density` is of cells, in 1/angstrom^3.
std::vector<ElasticBand> powder_bands(const Arguments& arguments, std::string_view file_name,
                                      double number_density);

}  // namespace psim
