#include "kernels/choppers/collimator.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {
namespace {

kernel::SollerBlades<double> soller_blades(const Arguments& arguments, std::string_view divergence) {
  const double degrees = arguments.number(divergence) / 60;
  if (degrees > 90) arguments.refuse(divergence, "this exceeds 90 degrees. Give 0 for no blades.");
  return {degrees > 0 ? 1 / std::tan(degrees * kernel::kDegree) : 0, arguments.number("transmission")};
}

Kernel build_collimator_linear(Arguments& arguments) {
  if (arguments.gravity() && arguments.flag("divergenceV"))
    arguments.correct_mcstas("whose Collimator_linear judges a falling ray by its slope at the exit");
  return make_kernel(kernel::LinearCollimator<double>{read_rectangle(arguments), arguments.number("length"),
                                                      soller_blades(arguments, "divergence"),
                                                      soller_blades(arguments, "divergenceV")});
}

}  // namespace

ComponentType collimator_linear_type() {
  const ParameterTypes own = {
      {"length", "m", 0.3, kNonNegative, "From the entrance to the exit"},
      {"divergence", "arcmin", 40.0, kNonNegative, "Horizontal FWHM; 0 for no blades"},
      {"divergenceV", "arcmin", 0.0, kNonNegative, "Vertical FWHM; 0 for no blades"},
      {"transmission", "1", 1.0, kFraction, "Peak transmission of each set of blades"},
  };
  return {
      .name = "Collimator_linear",
      .summary = "A Soller collimator, whose transmission is a triangle in the divergence",
      .parameters = rectangle_parameters(0.02, 0.05) + own,
      .example = "divergence = 60\n",
      .build = build_collimator_linear,
      .role = Role::kAperture,
      .outline = draw::block,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
