#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"

namespace psim {

// Returns whether a file has the ending .cif, in either case.
bool is_cif(std::string_view name);

// Returns the reflections and cross-sections of the CIF file in `reflections`. The cell counts as one atom.
ncrystal::Material read_cif_material(const Arguments& arguments);

}  // namespace psim
