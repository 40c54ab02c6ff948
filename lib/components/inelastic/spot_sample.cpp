#include "kernels/inelastic/spot_sample.hpp"

#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

kernel::Shape<double> read_spot_shape(const Arguments& arguments) {
  const Vector box{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zthick")};
  if (arguments.flag("radius_o") && arguments.flag("h")) {
    if (length(box) > 0) arguments.warn("xwidth, yheight and zthick have no effect unless radius_o is 0.");
    const double radius = arguments.number("radius_o");
    return {.solid = kernel::SampleForm::kCylinder, .outer = {radius, arguments.number("h") / 2, radius}};
  }
  if (box.x * box.y * box.z == 0)
    arguments.refuse("the sample has no volume. Give radius_o and h, or xwidth, yheight and zthick.");
  return {.solid = kernel::SampleForm::kBox, .outer = box * 0.5};
}

Kernel build_spot_sample(Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  if (arguments.integer("n_spots") == 0) return make_kernel(kernel::SpotSample<double>{});
  const double energy = arguments.number("Eideal"), loss = arguments.number("w");
  if (loss > energy) arguments.refuse("w", "the neutron cannot lose more than Eideal. Lower it.");
  if (arguments.integer("n_spots") < 0)
    arguments.refuse("n_spots", "it must not be negative. Give 0 for none.");
  const double speed = kernel::kSpeedPerRootEnergy * std::sqrt(energy);
  const double final_speed = kernel::kSpeedPerRootEnergy * std::sqrt(energy - loss);
  const double angle = arguments.number("two_theta") * kernel::kDegree;
  return make_kernel(kernel::SpotSample<double>{read_spot_shape(arguments), final_speed * std::sin(angle),
                                                final_speed * std::cos(angle) - speed,
                                                arguments.integer("n_spots")});
}

}  // namespace

ComponentType spot_sample_type() {
  return {
      .name = "Spot_sample",
      .summary = "An ideal sample that gives every ray one of a few momentum transfers, and keeps its weight",
      .parameters =
          {
              {"radius_o", "m", 0.01, kNonNegative, "Radius of a cylinder along y; 0 for a box"},
              {"h", "m", 0.05, kNonNegative, "Height of the cylinder"},
              {"pack", "1", 1.0, kAny, "Has no effect"},
              {"xwidth", "m", 0.0, kNonNegative, "Width of the box"},
              {"yheight", "m", 0.0, kNonNegative, "Height of the box"},
              {"zthick", "m", 0.0, kNonNegative, "Depth of the box"},
              {"Eideal", "meV", 100.0, kNonNegative, "Energy of the nominal ray, which comes along z"},
              {"w", "meV", 50.0, kAny, "Energy that the nominal ray loses"},
              {"two_theta", "deg", 25.0, kAny, "Angle by which the nominal ray is scattered"},
              {"n_spots", "1", 4.0, kInteger,
               "Spots, evenly spaced about z, the first towards x; at 0 all rays pass"},
          },
      .build = build_spot_sample,
      .role = Role::kSample,
      .outline = draw::round_body,
  };
}

}  // namespace psim
