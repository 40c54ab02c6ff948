// These functions find what the rows of a list stand for. A crystal's list has a row for each reflection or
// Friedel pair, and a powder's list has one for each family of equivalent reflections.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace psim {

using MillerIndices = std::array<double, 3>;

struct ListedFamily {
  double q;
  double multiplicity;  // This is the multiplicity that the row states.
};

// Returns how many reflections each row stands for: 1, 2 with the Friedel mate that the list lacks, or its
// multiplicity. `indices` is empty if the list has none. The order of the rows does not matter.
std::vector<double> reflections_per_row(std::span<const ListedFamily> rows,
                                        std::span<const MillerIndices> indices);

// Scales those numbers up where the rows of a family stand for fewer reflections than its multiplicity.
void complete_families(std::span<const ListedFamily> rows, std::vector<double>& counts);

}  // namespace psim
