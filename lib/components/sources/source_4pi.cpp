#include "kernels/sources/isotropic.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

Kernel build_source_4pi(Arguments& arguments) {
  kernel::IsotropicSource<double> source{arguments.number("radius"),
                                         read_band(arguments, 0, arguments.flag("gauss"))};
  source.spectrum.intensity = arguments.number("flux") / (4 * kernel::kPi);
  if (arguments.flag("radius"))
    arguments.correct_mcstas("whose Source_4PI emits from its centre, whatever the radius");
  return make_kernel(source);
}

}  // namespace

ComponentType source_4pi_type() {
  const ParameterTypes own = {
      {"radius", "m", 0.0, kNonNegative, "Radius of the ball, which is evenly filled"},
      {"flux", "1/s", 1e14, kNonNegative, "Neutrons in all directions and of all wavelengths"},
      {"gauss", "1", 0.0, kFlag, "A Gaussian spectrum in place of a flat one"},
  };
  return {
      .name = "Source_4PI",
      .summary = "A point or a ball that emits evenly in all directions",
      .parameters = own + band_parameters(),
      .example = "lambda0 = 4\ndlambda = 1\n",
      .build = build_source_4pi,
      .role = Role::kSource,
      .outline = draw::body,
  };
}

}  // namespace psim
