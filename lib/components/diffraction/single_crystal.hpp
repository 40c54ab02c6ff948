// Single_crystal and Single_crystal_process share these.
#pragma once

#include "kernels/diffraction/single_crystal.hpp"
#include "lib/components/diffraction/lattice.hpp"
#include "lib/components/diffraction/material.hpp"

namespace psim {

ComponentType single_crystal_type();

// Reads the mosaic and the spread of d. `packing` scales the material's own density.
IndexedLattice read_lattice(const Arguments& arguments, const CrystalMaterial& material, double packing);

// Returns the law without its absorption and incoherent scattering. `graphite` is the parameter PG.
kernel::CrystalLaw<double> read_crystal_law(const Arguments& arguments, const CrystalMaterial& material,
                                            const IndexedLattice& filed, double graphite);

}  // namespace psim
