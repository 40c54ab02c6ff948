// PowderN and Powder_process share these.
#pragma once

#include "kernels/diffraction/powder.hpp"
#include "lib/components/diffraction/material.hpp"

namespace psim {

ComponentType powder_n_type();

// Returns the volume in cubic angstroms, or 0 if it is unknown.
double read_cell_volume(const Arguments& arguments, const MaterialHeader& header);

// Returns the number of formula units in a cell.
double read_formula_units(const Arguments& arguments, const MaterialHeader& header);

kernel::DebyeLines<double> read_debye_lines(const Arguments& arguments,
                                            const DiffractingMaterial<PowderLine>& material,
                                            double cell_volume, double packing);

}  // namespace psim
