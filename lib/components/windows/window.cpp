#include "kernels/windows/window.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

Kernel build_al_window(Arguments& arguments) {
  constexpr double kPerMetreAndBarn = 6.022;  // at 2.7 g/cm^3 and 27 g/mol
  constexpr double kAbsorptionBarns = 0.231;
  // McStas's model: absorption, and a tenth of this fit to the total cross-section in barn. Beyond the Bragg
  // edge that is about what the phonons scatter; below it, Bragg scattering is missing.
  constexpr kernel::Array<double, 5> kFit{{1.34722, 0.12409, 0.01078, -3.25895e-5, 3.74731e-6}};
  constexpr double kScatteredShare = 0.1;
  if (arguments.number("thickness") > 0.002) {
    arguments.warn(
        "below 4.7 angstrom this model takes 0.8 % too little in each millimetre. For a thick window, use "
        "PowderN or NCrystal_sample.");
  }
  kernel::Window<double> window{arguments.number("thickness")};
  for (int power = 0; power < 5; ++power)
    window.attenuation[power] = kPerMetreAndBarn * kScatteredShare * kFit[power];
  window.attenuation[1] +=
      kPerMetreAndBarn * kAbsorptionBarns * kernel::kThermalSpeed / kernel::kSpeedTimesWavelength;
  return make_kernel(window);
}

Kernel build_filter_graphite(Arguments& arguments) {
  const std::vector<double> angstroms = {0.87, 1.0, 1.1, 1.2, 1.3, 1.4, 1.6,
                                         1.8,  1.9, 2.0, 2.2, 2.3, 2.4, 2.6};
  const std::vector<double> per_metre = {47, 52, 89, 98, 53, 27, 25, 23, 61, 34, 22, 9, 5, 6};
  return make_kernel(kernel::BlockFilter<double>{read_rectangle(arguments), arguments.number("length"),
                                                 make_curve(arguments.pools(), angstroms, per_metre)});
}

}  // namespace

ComponentType al_window_type() {
  return {
      .name = "Al_window",
      .summary = "An endless sheet of aluminium that attenuates, without Bragg edges",
      .parameters = {{"thickness", "m", 0.001, Domain::kNonNegative, "From z = 0 onward"}},
      .example = "thickness = 0.002\n",
      .build = build_al_window,
  };
}

ComponentType filter_graphite_type() {
  return {
      .name = "Filter_graphite",
      .summary = "A block of pyrolytic graphite in an absorbing frame, to remove higher orders",
      .parameters =
          rectangle_parameters(0.16, 0.16) +
          ParameterTypes{{"length", "m", 0.05, Domain::kNonNegative, "Thickness, from z = 0 onward"}},
      .example = "xwidth = 0.1\nyheight = 0.1\nlength = 0.05\n",
      .build = build_filter_graphite,
  };
}

}  // namespace psim
