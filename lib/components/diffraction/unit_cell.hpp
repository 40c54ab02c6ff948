// A single crystal's cell comes from its parameters or from its material.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/diffraction/lattice.hpp"

namespace psim {

struct UnitCell {
  CellVectors direct, reciprocal;
  bool is_from_material = false;  // No parameter has a part in the cell.
};

UnitCell read_unit_cell(const Arguments& arguments, const MaterialHeader& header);

}  // namespace psim
