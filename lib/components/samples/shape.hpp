// The parameters that give a sample its body.
#pragma once

#include "kernels/samples/shape.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// geometry, radius, xwidth, yheight, zdepth, thickness and concentric.
ParameterTypes shape_parameters();

kernel::Shape<double> read_shape(const Arguments& arguments);

}  // namespace psim
