#pragma once

#include "kernels/samples/shape.hpp"
#include "lib/components/arguments.hpp"

namespace psim::volumes {

// Checks a plain sample that is hollow and `concentric`. Its second half must follow, and the samples
// between the two must fit its cavity. The cavity of a tube has no ends.
void check_concentric(const Arguments& can, const kernel::Shape<double>& shape, bool is_tube);

}  // namespace psim::volumes
