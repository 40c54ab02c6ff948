// Tells what the rows of a list stand for: a crystal's list has a row for each reflection, or for each
// Friedel pair, and a powder's list has one for each family of equivalent reflections.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace psim {

using MillerIndices = std::array<double, 3>;

struct ListedFamily {
  double q;             // of the row's reflection
  double multiplicity;  // as the row states it
};

// The number of reflections for which each row stands: 1, 2 with the Friedel mate that the list lacks, or its
// multiplicity. `indices` is empty if the list has none. The order of the rows does not matter.
std::vector<double> reflections_per_row(std::span<const ListedFamily> rows,
                                        std::span<const MillerIndices> indices);

// Scales those numbers up where the rows of a family stand for fewer reflections than its multiplicity.
void complete_families(std::span<const ListedFamily> rows, std::vector<double>& counts);

}  // namespace psim
