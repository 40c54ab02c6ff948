#include "kernels/optics/beamstop.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {
namespace {

Kernel build_beamstop(Arguments& arguments) {
  kernel::Beamstop<double> stop{};
  stop.outline.radius = arguments.number("radius");
  if (stop.outline.radius == 0) {
    stop.outline.rectangle = read_rectangle(arguments);
  } else if (arguments.number("xwidth") > 0 || arguments.number("yheight") > 0) {
    arguments.warn("xwidth and yheight have no effect, since a radius is given.");
  }
  return make_kernel(stop);
}

}  // namespace

ComponentType beamstop_type() {
  return {
      .name = "Beamstop",
      .summary = "A rectangular or round absorber; rays that miss it are left as they were",
      .parameters = rectangle_parameters(0.05, 0.05) +
                    ParameterTypes{
                        {"radius", "m", 0.0, kNonNegative, "Radius; replaces the rectangle unless 0"},
                    },
      .example = "radius = 0.005\n",
      .build = build_beamstop,
      .role = Role::kAperture,
      .outline = draw::window,
  };
}

}  // namespace psim
