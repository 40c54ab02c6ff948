#pragma once

#include "kernels/inelastic/isotropic_sqw.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

ParameterTypes sqw_material_parameters();

kernel::SqwMaterial<double> read_sqw_material(const Arguments& arguments);

}  // namespace psim
