#pragma once

#include "lib/components/monitors/nd_outputs.hpp"

namespace psim {

ComponentType monitor_nd_type();

// Reads `options`, and the parameters that override them.
nd::Options read_nd_options(const Arguments& arguments);

}  // namespace psim
