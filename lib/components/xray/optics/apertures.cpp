#include "kernels/xray/coherence.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/xray/twin.hpp"

namespace psim::xray {
namespace {

// The bounds count if either is given, and a size of 0 closes the slit.
std::pair<double, double> read_jaws(const Arguments& arguments, const char* low, const char* high,
                                    const char* size) {
  if (!arguments.flag(low) && !arguments.flag(high))
    return {-arguments.number(size) / 2, arguments.number(size) / 2};
  if (arguments.given(size) && arguments.flag(size))
    arguments.refuse(size, fmt::format("{} and {} are given too. Keep one or the other.", low, high));
  return {arguments.number(low), arguments.number(high)};
}

Kernel build_slit(Arguments& arguments) {
  const auto [left, right] = read_jaws(arguments, "xmin", "xmax", "xwidth");
  const auto [bottom, top] = read_jaws(arguments, "ymin", "ymax", "yheight");
  const kernel::Slit<double> slit{{{left, right, bottom, top}, arguments.number("radius")}};
  if (slit.opening.radius == 0 && (left >= right || bottom >= top))
    arguments.warn("the slit is closed, so it absorbs every ray.");
  if (!arguments.may_differ_from_default("focus_xw") && !arguments.may_differ_from_default("focus_yh"))
    return make_kernel(slit);
  const double width = arguments.number("focus_xw"), height = arguments.number("focus_yh");
  if ((width > 0 || height > 0) && !arguments.flag("dist"))
    arguments.refuse("dist", "the window has no distance. Give it.");
  // Slits side by side share one window, whose centre is measured from the absolute z axis.
  const double x = arguments.number("focus_x0") - arguments.placement().origin.x,
               y = arguments.number("focus_y0") - arguments.placement().origin.y;
  return make_kernel(
      kernel::DiffractingSlit<double>{slit,
                                      {x - width / 2, x + width / 2, y - height / 2, y + height / 2},
                                      width > 0 || height > 0 ? arguments.number("dist") : 0});
}

}  // namespace

ComponentType slit_type() {
  return {.name = "Slit",
          .summary = "An opening in an absorbing sheet, which may diffract",
          .parameters =
              {
                  {"xwidth", "m", 0.001, kNonNegative, "Width, centred"},
                  {"yheight", "m", 0.001, kNonNegative, "Height, centred"},
                  {"xmin", "m", 0.0, kAny, "Lower x bound, in place of xwidth"},
                  {"xmax", "m", 0.0, kAny, "Upper x bound"},
                  {"ymin", "m", 0.0, kAny, "Lower y bound, in place of yheight"},
                  {"ymax", "m", 0.0, kAny, "Upper y bound"},
                  {"radius", "m", 0.0, kNonNegative, "Radius of a round opening, in place of the rectangle"},
                  {"focus_xw", "m", 0.0, kNonNegative, "Width of a window into which the rays are sent anew"},
                  {"focus_yh", "m", 0.0, kNonNegative, "Height of that window"},
                  {"focus_x0", "m", 0.0, kAny, "Absolute x of its centre"},
                  {"focus_y0", "m", 0.0, kAny, "Absolute y of its centre"},
                  {"dist", "m", 0.0, kAny, "Distance to that window"},
              },
          .example = "xwidth = 0.002\nyheight = 0.001\n",
          .build = build_slit,
          .role = Role::kAperture,
          .outline = draw::aperture,
          .starts_at_z0 = true};
}

ComponentType beamstop_type() { return twin_of("Beamstop", {}); }

}  // namespace psim::xray
