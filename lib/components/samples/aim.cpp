#include "lib/components/samples/aim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace psim {
namespace {

bool has_both_sides(const Arguments& arguments, std::string_view width, std::string_view height) {
  if (arguments.flag(width) != arguments.flag(height)) {
    arguments.warn(
        fmt::format("one of {} and {} has no effect without the other. Give both.", width, height));
  }
  return arguments.flag(width) && arguments.flag(height);
}

Vector read_aim_target(const Arguments& arguments) {
  Vector target = arguments.vector("target_");
  if (arguments.flag("target_index")) {
    const bool placed =
        arguments.given("target_x") || arguments.given("target_y") || arguments.given("target_z");
    if (placed && length(target) > 0)
      arguments.warn("target_index is given, so target_x, _y and _z have no effect.");
    target = arguments.target_by_index("target_index");
  } else if (length(target) == 0) {
    target = arguments.target_by_index("target_index", 1);
  }
  // Frames that coincide may differ by rounding.
  if (length(target) > 1e-12) return target;
  arguments.warn("the target is at the sample itself, so rays are aimed 1 m along z. Give another target.");
  return {0, 0, 1};
}

// The target is sought only if there is a focus.
template <class FindTarget>
kernel::Aim<double> read_focus(const Arguments& arguments, const FindTarget& find_target) {
  using enum kernel::AimShape;
  const bool band = has_both_sides(arguments, "focus_aw", "focus_ah");
  const bool rectangle = has_both_sides(arguments, "focus_xw", "focus_yh");
  const bool disc = arguments.flag("focus_r");
  const bool asks_for_disc = disc && arguments.given("focus_r");  // Some types have a disc by default.
  if (band ? rectangle || asks_for_disc : rectangle && asks_for_disc) {
    arguments.warn(fmt::format("the focus is given in several ways, and only {} count. Remove the others.",
                               band ? "focus_aw and focus_ah" : "focus_xw and focus_yh"));
  }
  if (!band && !rectangle && !disc) return {kAnywhere, {}, {}, 0, 0};
  const Vector target = find_target();
  const Vector vertical = arguments.placement().rotation(Vector{0, 1, 0});
  if (band) {
    return {kBand, target, vertical, read_focus_angle(arguments, "focus_aw", 360),
            std::sin(read_focus_angle(arguments, "focus_ah", 180) / 2)};
  }
  if (rectangle)
    return {kRectangle, target, vertical, arguments.number("focus_xw"), arguments.number("focus_yh")};
  return {kDisc, target, vertical, arguments.number("focus_r"), 0};
}

}  // namespace

ParameterTypes aim_parameters(double target_z, double focus_r) {
  return {
      {"target_x", "m", 0.0, kAny, "x of the point at which scattered rays are aimed"},
      {"target_y", "m", 0.0, kAny, "y of that point"},
      {"target_z", "m", target_z, kAny, "z of that point"},
      {"target_index", "1", 0.0, kInteger,
       "Aim at the component so many places further on; at the next if no target is given"},
      {"focus_r", "m", focus_r, kAny,
       "Radius of a disc at the target; without any focus, rays go everywhere"},
      {"focus_xw", "m", 0.0, kNonNegative,
       "Width of an upright rectangle at the target, in place of the disc"},
      {"focus_yh", "m", 0.0, kNonNegative, "Height of that rectangle"},
      {"focus_aw", "deg", 0.0, kAny,
       "Full horizontal angle about the target, in place of disc and rectangle"},
      {"focus_ah", "deg", 0.0, kAny, "Full vertical angle about the target"},
  };
}

double read_focus_angle(const Arguments& arguments, std::string_view name, double full) {
  const double degrees = std::abs(arguments.number(name));
  if (degrees > full) {
    arguments.warn(fmt::format("{} = {} is taken as {}, which covers every direction.", name, degrees, full));
  }
  return std::min(degrees, full) * kernel::kDegree;
}

kernel::Aim<double> read_aim(const Arguments& arguments) {
  return read_focus(arguments, [&] { return read_aim_target(arguments); });
}

bool names_target(const Arguments& arguments) {
  return arguments.flag("target_index") || arguments.flag("target_x") || arguments.flag("target_y") ||
         arguments.flag("target_z");
}

kernel::Aim<double> read_aim(const Arguments& arguments, const Vector& target) {
  return read_focus(arguments, [&] { return target; });
}

}  // namespace psim
