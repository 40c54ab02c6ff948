// A crystal's cell and atoms, from a CIF file.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"

namespace psim {

struct AtomSite {
  std::string element;        // "O", "Fe", "D"
  std::string other_element;  // what a label in capitals could also mean, as "F" for FE1; else empty
  double occupancy = 1;
  double displacement = 0;        // the mean square along any one direction, in Å²
  std::vector<Vector> positions;  // all in the cell, in fractions of its edges
};

struct CrystalStructure {
  explicit CrystalStructure(const DataFile& file);

  std::array<double, 3> lengths{}, angles{};  // Å and degrees
  std::vector<AtomSite> sites;
};

}  // namespace psim
