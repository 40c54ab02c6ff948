// A crystal's cell and atoms, from a CIF file. docs/data-files.md lists the tags that count.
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
  std::string element;        // "O", "Fe", "D"
  std::string other_element;  // what a label in capitals could also mean, as "F" for FE1; else empty
  std::optional<double> scattering_length;  // as the file states it
  double occupancy = 1;
  double atoms = 0;               // in the cell
  std::vector<Vector> positions;  // all in the cell, in fractions of its edges; none if they are unknown
  std::size_t place = 0;          // the number of the first site that has these positions
  double displacement = 0;        // if it is isotropic, the mean square along any one direction, in Å²
  std::vector<DisplacementTensor> tensors;  // otherwise, one for each position
};

struct CrystalStructure {
  CrystalStructure() = default;
  explicit CrystalStructure(const DataFile& file);

  std::array<double, 3> lengths{}, angles{};  // Å and degrees
  std::vector<AtomSite> sites;
};

// One operation for each distinct image of the point.
SpaceGroup distinct_operations(const SpaceGroup& group, const Vector& point);

// From a type such as "Fe3+" or "FE", or from a label such as "Fe1", "FE1" or "OW2".
AtomSite site_of_element_in(const std::string& text, bool is_label);

}  // namespace psim
