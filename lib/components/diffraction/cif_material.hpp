// The reflections and cross-sections of a CIF file.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/material.hpp"

namespace psim {

// Of the file that `reflections` names. The whole cell counts as one atom.
ncrystal::Material read_cif_material(const Arguments& arguments);

}  // namespace psim
