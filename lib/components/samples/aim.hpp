// The parameters that say where a sample sends its rays.
#pragma once

#include "kernels/geometry/aim.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// target_x, target_y, target_z, target_index, focus_r, focus_xw, focus_yh, focus_aw and focus_ah.
// The arguments are the defaults of their namesakes.
ParameterTypes aim_parameters(double target_z = 0, double focus_r = 0);

// The size of an angle, in radians. One above `full` degrees is taken as that, with a warning.
double read_focus_angle(const Arguments& arguments, std::string_view name, double full);

kernel::Aim<double> read_aim(const Arguments& arguments);

// Whether target_index or a position is given.
bool names_target(const Arguments& arguments);

// For a type that has its own rule for a missing target.
kernel::Aim<double> read_aim(const Arguments& arguments, const Vector& target);

}  // namespace psim
