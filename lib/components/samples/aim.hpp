// The parameters that say where a sample sends its rays.
#pragma once

#include "kernels/geometry/aim.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// target_x, target_y, target_z, target_index, focus_r, focus_xw, focus_yh, focus_aw and focus_ah.
ParameterTypes aim_parameters();

kernel::Aim<double> read_aim(const Arguments& arguments);

}  // namespace psim
