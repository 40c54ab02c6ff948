#include "kernels/polarisation/ideal.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/polarisation/spin_parameters.hpp"
#include "lib/components/samples/shape.hpp"

namespace psim {
namespace {

Kernel build_set_pol(Arguments& arguments) {
  constexpr double kRounding = 1e-6;
  Vector spin = arguments.vector("p");
  const double size = length(spin);
  const bool random = arguments.flag("randomOn");
  const bool normalize = arguments.flag("normalize");
  if (random && size > 0) {
    arguments.warn("randomOn is set, so px, py and pz have no effect.");
  } else if (size > 1 + kRounding && !normalize) {
    arguments.warn(fmt::format("px, py and pz make a polarisation of {:g}, which is taken as 1.", size));
  }
  if (size > 1 || (normalize && size > 0)) spin = normalized(spin);
  return make_kernel(kernel::SpinSetter<double>{spin, random, !normalize});
}

Kernel build_pol_analyser_ideal(Arguments& arguments) {
  return make_kernel(kernel::SpinAnalyser<double>{read_spin_axis(arguments, "m")});
}

Kernel build_pol_sf_ideal(Arguments& arguments) {
  if (std::abs(length(arguments.vector("n")) - 1) > 1e-4)
    arguments.correct_mcstas("whose Pol_SF_ideal does not normalise its axis");
  return make_kernel(
      kernel::SpinFlipper<double>{read_sides(arguments) * 0.5, read_spin_axis(arguments, "n")});
}

}  // namespace

ComponentType set_pol_type() {
  return {
      .name = "Set_pol",
      .summary = "Gives every ray a polarisation, wherever the ray is",
      .parameters =
          {
              {"px", "1", 0.0, kAny, "Polarisation along x"},
              {"py", "1", 0.0, kAny, "Polarisation along y"},
              {"pz", "1", 0.0, kAny, "Polarisation along z"},
              {"randomOn", "1", 0.0, kFlag, "Draw any direction, and a length between 0 and 1"},
              {"normalize", "1", 0.0, kFlag, "Make the length 1"},
          },
      .example = "py = 1\n",
      .build = build_set_pol,
  };
}

ComponentType pol_analyser_ideal_type() {
  return {
      .name = "PolAnalyser_ideal",
      .summary = "Passes one spin state and absorbs the other, wherever the ray is",
      .parameters = spin_axis_parameters(),
      .example = "my = 1\n",
      .build = build_pol_analyser_ideal,
  };
}

ComponentType pol_sf_ideal_type() {
  const ParameterTypes own = {
      {"zdepth", "m", 0.1, kPositive, "Length, centred on the origin"},
      {"nx", "1", 0.0, kAny, "x of the direction along which the spin is reversed"},
      {"ny", "1", 1.0, kAny, "y of that direction"},
      {"nz", "1", 0.0, kAny, "z of that direction"},
  };
  return {
      .name = "Pol_SF_ideal",
      .summary = "A perfect spin flipper in a box whose sides absorb; rays that miss the box pass on",
      .parameters = spin_window_parameters() + own,
      .example = "zdepth = 0.05\n",
      .build = build_pol_sf_ideal,
      .role = Role::kOther,
      .outline = draw::body,
  };
}

}  // namespace psim
