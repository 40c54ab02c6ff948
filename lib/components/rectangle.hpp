// Many components give a rectangle as xmin, xmax, ymin and ymax, or as xwidth and yheight.
#pragma once

#include "kernels/geometry/opening.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// The default bounds lie at plus and minus these half-sizes.
ParameterTypes rectangle_parameters(double half_width, double half_height);

kernel::Rectangle<double> read_rectangle(const Arguments& arguments);

// Returns the bounds along one axis, which are centred if `size` is not 0. They must leave an opening.
std::pair<double, double> read_bounds(const Arguments& arguments, std::string_view low, std::string_view high,
                                      std::string_view size);

}  // namespace psim
