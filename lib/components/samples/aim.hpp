// These parameters say where a sample sends its rays.
#pragma once

#include "kernels/geometry/aim.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Returns target_x, target_y, target_z, target_index, focus_r, focus_xw, focus_yh, focus_aw and focus_ah. The
// arguments are the defaults of the parameters of the same names.
ParameterTypes aim_parameters(double target_z = 0, double focus_r = 0);

// Returns the size of an angle in radians. An angle above `full` degrees is taken as `full`, with a warning.
double read_focus_angle(const Arguments& arguments, std::string_view name, double full);

kernel::Aim<double> read_aim(const Arguments& arguments);

// Returns whether target_index or a position is given.
bool names_target(const Arguments& arguments);

// This form serves a type that has its own rule for a missing target.
kernel::Aim<double> read_aim(const Arguments& arguments, const Vector& target);

}  // namespace psim
