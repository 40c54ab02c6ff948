#include "kernels/crystals/monochromator_flat.hpp"

#include "lib/components/crystals/mosaic.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {
namespace {

Kernel build_monochromator_flat(Arguments& arguments) {
  const auto [zmin, zmax] = read_bounds(arguments, "zmin", "zmax", "zwidth");
  const auto [ymin, ymax] = read_bounds(arguments, "ymin", "ymax", "yheight");
  return make_kernel(kernel::MonochromatorFlat<double>{
      {zmin, zmax, ymin, ymax}, read_mosaic(arguments), arguments.number("r0")});
}

}  // namespace

ComponentType monochromator_flat_type() {
  const ParameterTypes face = {
      {"zmin", "m", -0.05, kAny, "Lower z bound"},
      {"zmax", "m", 0.05, kAny, "Upper z bound"},
      {"ymin", "m", -0.05, kAny, "Lower y bound"},
      {"ymax", "m", 0.05, kAny, "Upper y bound"},
      {"zwidth", "m", 0.0, kNonNegative, "Width, centred; replaces zmin and zmax unless 0"},
      {"yheight", "m", 0.0, kNonNegative, "Height, centred; replaces ymin and ymax unless 0"},
      {"r0", "1", 0.7, kFraction, "Reflectivity at the peak of the rocking curve, for every order"},
  };
  return {
      .name = "Monochromator_flat",
      .summary = "A thin, flat mosaic crystal in the y-z plane; rays that it does not reflect pass on",
      .parameters = face + mosaic_parameters(),
      .example = "zwidth = 0.1\nyheight = 0.08\nDM = 3.355\n",
      .build = build_monochromator_flat,
      .outputs = {"order"},
      .role = Role::kReflector,
      .outline = draw::crystal,
  };
}

}  // namespace psim
