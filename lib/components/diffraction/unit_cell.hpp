// A single crystal's cell, from its parameters or its material.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/diffraction/lattice.hpp"

namespace psim {

struct UnitCell {
  CellVectors direct, reciprocal;
  bool is_materials = false;  // no parameter has a part in it
};

UnitCell read_unit_cell(const Arguments& arguments, const MaterialHeader& header);

}  // namespace psim
