#include "lib/components/rectangle.hpp"

#include <fmt/core.h>

namespace psim {

ParameterTypes rectangle_parameters(double half_width, double half_height) {
  return {
      {"xmin", "m", -half_width, kAny, "Lower x bound"},
      {"xmax", "m", half_width, kAny, "Upper x bound"},
      {"ymin", "m", -half_height, kAny, "Lower y bound"},
      {"ymax", "m", half_height, kAny, "Upper y bound"},
      {"xwidth", "m", 0.0, kNonNegative, "Width, centred; replaces xmin and xmax unless 0"},
      {"yheight", "m", 0.0, kNonNegative, "Height, centred; replaces ymin and ymax unless 0"},
  };
}

std::pair<double, double> read_bounds(const Arguments& arguments, std::string_view low, std::string_view high,
                                      std::string_view size) {
  if (const double half = arguments.number(size) / 2; half > 0) return {-half, half};
  if (arguments.number(low) >= arguments.number(high)) {
    arguments.refuse(low, fmt::format("this leaves no opening. Make it less than {} = {}, or give {}.", high,
                                      arguments.number(high), size));
  }
  return {arguments.number(low), arguments.number(high)};
}

kernel::Rectangle<double> read_rectangle(const Arguments& arguments) {
  const auto [xmin, xmax] = read_bounds(arguments, "xmin", "xmax", "xwidth");
  const auto [ymin, ymax] = read_bounds(arguments, "ymin", "ymax", "yheight");
  return {xmin, xmax, ymin, ymax};
}

}  // namespace psim
