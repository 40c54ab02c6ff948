// A crystal's cell and atoms come from a CIF file. docs/data-files.md lists the tags that are read.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"
#include "lib/data/gemmi/symmetry.hpp"

namespace psim {

// The amplitude of a reflection h falls by exp(-h . beta h).
using DisplacementTensor = std::array<Vector, 3>;

struct AtomSite {
  std::string element;        // This is a symbol such as "O", "Fe" or "D".
  std::string other_element;  // A label in capitals could also mean this, as FE1 could "F". It may be empty.
  std::optional<double> scattering_length;  // This is the length that the file states.
  double occupancy = 1;
  double atoms = 0;  // This counts the site's atoms in one cell.
  // All positions in the cell are listed, if known, in fractions of its edges.
  std::vector<Vector> positions;
  std::size_t place = 0;    // This is the index of the first site that has these positions.
  double displacement = 0;  // This is the isotropic mean square along any one direction, in Å².
  std::vector<DisplacementTensor> tensors;  // An anisotropic site has one tensor for each position instead.
};

struct CrystalStructure {
  CrystalStructure() = default;
  explicit CrystalStructure(const DataFile& file);

  std::array<double, 3> lengths{}, angles{};  // Å and degrees
  std::vector<AtomSite> sites;
};

// Returns one operation for each distinct image of the point.
SpaceGroup distinct_operations(const SpaceGroup& group, const Vector& point);

// Reads the element from a type such as "Fe3+" or "FE", or from a label such as "Fe1", "FE1" or "OW2".
AtomSite site_of_element_in(const std::string& text, bool is_label);

}  // namespace psim
