// Reflections from the positions of atoms.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/ncrystal/material.hpp"

namespace psim {

// Of the CIF file that `reflections` names. The whole cell counts as one atom, and a family is a pair ±hkl.
ncrystal::Material read_cif_material(const Arguments& arguments);

}  // namespace psim
