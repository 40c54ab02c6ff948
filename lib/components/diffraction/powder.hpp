// PowderN and Powder_process share these.
#pragma once

#include "kernels/diffraction/powder.hpp"
#include "lib/components/diffraction/material.hpp"

namespace psim {

ComponentType powder_n_type();

// Returns the volume in cubic angstroms, or 0 if it is unknown.
double read_cell_volume(const Arguments& arguments, const MaterialHeader& header);

// Returns the attenuation in 1/m that `sigma_abs` or `sigma_inc` gives, in place of the header's value.
double read_attenuation(const Arguments& arguments, const MaterialHeader& header, double cell_volume,
                        std::string_view name, double from_header);

kernel::DebyeLines<double> read_debye_lines(const Arguments& arguments,
                                            const DiffractingMaterial<PowderLine>& material,
                                            double cell_volume, double packing);

}  // namespace psim
