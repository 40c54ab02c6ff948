// Single_crystal and Single_crystal_process share these.
#pragma once

#include "lib/components/diffraction/lattice.hpp"
#include "lib/components/diffraction/material.hpp"

namespace psim {

ComponentType single_crystal_type();

// Reads the mosaic and the spread of d. `packing` scales the material's own density.
IndexedLattice read_lattice(const Arguments& arguments, const CrystalMaterial& material, double packing);

}  // namespace psim
