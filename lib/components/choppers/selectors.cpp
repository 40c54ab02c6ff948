#include "kernels/choppers/selector.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {
namespace {

// `sense` is 1 if the top of the drum moves towards +x for a positive nu, else -1.
Kernel make_selector(const Arguments& arguments, const kernel::Rectangle<double>& window, double entrance,
                     double clearance, double sense) {
  const double channels = arguments.number("nslit");
  const double per_radian = channels / (2 * kernel::kPi);
  const double blade = arguments.number("d") * per_radian;
  if (blade >= std::abs(arguments.number("radius"))) {
    arguments.object_to("d", "the blades fill the drum at this radius. Give thinner or fewer blades.");
  }
  return make_kernel(kernel::VelocitySelector<double>{.window = window,
                                                      .entrance = entrance,
                                                      .clearance = clearance,
                                                      .length = arguments.number("length"),
                                                      .axis_depth = arguments.number("radius"),
                                                      .channels_per_radian = sense * per_radian,
                                                      .blade = blade,
                                                      .twist = arguments.number("alpha") / 360 * channels,
                                                      .rate = arguments.number("nu") * channels});
}

Kernel build_v_selector(Arguments& arguments) {
  const double x = arguments.number("xwidth") / 2;
  const double y = arguments.number("yheight") / 2;
  const double housing = std::max(arguments.number("zdepth"), arguments.number("length"));
  return make_selector(arguments, {-x, x, -y, y}, -housing / 2, (housing - arguments.number("length")) / 2,
                       1);
}

Kernel build_selector(Arguments& arguments) {
  return make_selector(arguments, read_rectangle(arguments), 0, 0, -1);
}

ParameterTypes selector_drum_parameters(double frequency, std::string_view frequency_doc) {
  return {
      {"length", "m", 0.25, kPositive, "Length of the drum"},
      {"radius", "m", 0.12, kAny, "How far the drum's axis lies below the beam"},
      {"nslit", "1", 72.0, kPositive, "Number of blades"},
      {"d", "m", 0.0004, kNonNegative, "Thickness of a blade"},
      {"alpha", "deg", 48.298, kAny, "Twist of the blades: the speed 360 nu length / alpha passes best"},
      {"nu", "Hz", frequency, kAny, frequency_doc},
  };
}

}  // namespace

ComponentType v_selector_type() {
  const ParameterTypes housing = {
      {"xwidth", "m", 0.03, kPositive, "Width of the housing's windows"},
      {"yheight", "m", 0.05, kPositive, "Height of the housing's windows"},
      {"zdepth", "m", 0.3, kNonNegative, "Between the windows; no less than length is taken"},
  };
  return {
      .name = "V_selector",
      .summary = "A velocity selector, centred on the origin, averaged over its phase",
      .parameters =
          housing + selector_drum_parameters(300, "Turns per second; if positive, the top moves towards +x"),
      .example = "nu = 400\n",
      .build = build_v_selector,
      .role = Role::kChopper,
      .outline = draw::v_selector,
  };
}

ComponentType selector_type() {
  return {
      .name = "Selector",
      .summary = "A velocity selector that begins at the origin, averaged over its phase",
      .parameters = rectangle_parameters(0.015, 0.025) +
                    selector_drum_parameters(500, "Turns per second; if positive, the top moves towards -x"),
      .example = "nu = 400\n",
      .build = build_selector,
      .role = Role::kChopper,
      .outline = draw::selector,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
