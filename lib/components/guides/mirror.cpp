#include "kernels/guides/mirror.hpp"

#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

Kernel build_mirror(Arguments& arguments) {
  check_low_angle_reflectivity(arguments);
  const double width = arguments.number("xwidth");
  const double height = arguments.number("yheight");
  const double shift = arguments.flag("center") ? 0 : 0.5;
  return make_kernel(kernel::FlatMirror<double>{.centre_x = shift * width,
                                                .centre_y = shift * height,
                                                .half_width = width / 2,
                                                .half_height = height / 2,
                                                .table = read_reflectivity(arguments, "reflect"),
                                                .coating = read_coating(arguments),
                                                .transmits = arguments.flag("transmit")});
}

}  // namespace

ComponentType mirror_type() {
  const ParameterTypes own = {
      {"xwidth", "m", kRequired, kNonNegative, "Width"},
      {"yheight", "m", kRequired, kNonNegative, "Height"},
      {"center", "1", 0.0, kFlag,
       "The origin is the plate's centre, and not its corner at the least x and y"},
      {"transmit", "1", 0.0, kFlag, "Rays that are not reflected go through, and are not absorbed"},
  };
  return {
      .name = "Mirror",
      .summary = "A flat supermirror in the plane z = 0",
      .parameters = own + coating_parameters({.r0 = 0.99, .qc = 0.021, .alpha = 6.07, .m = 2}),
      .example = "xwidth = 0.1\nyheight = 0.1\ncenter = 1\ntransmit = 1\n",
      .build = build_mirror,
      .role = Role::kReflector,
      .outline = draw::mirror,
  };
}

}  // namespace psim
