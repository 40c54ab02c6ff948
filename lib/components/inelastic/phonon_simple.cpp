#include "lib/components/inelastic/phonon_simple.hpp"

#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {

kernel::PhononLaw<double> read_phonon_law(const Arguments& arguments, double atom_volume, double gap,
                                          int loss_steps, int gain_steps) {
  using kernel::square;
  const double a = arguments.number("a"), c = arguments.number("c");
  // This speed in m/s is twice that of sound, or what the hardest phonon gives a neutron at rest.
  const double widest_gain = std::max(2 * c * kernel::kWavenumberPerSpeed / kernel::kEnergyPerSpeed2,
                                      std::sqrt(std::hypot(gap, 4 * c / a) / kernel::kEnergyPerSpeed2));
  return {
      .dispersion = {square(gap), 8 * square(c / a), a * kernel::kWavenumberPerSpeed / (8 * kernel::kPi)},
      .strength =
          arguments.number("DW") * square(arguments.number("b")) / (arguments.number("M") * atom_volume),
      .inverse_kt = kernel::kKelvinPerMeV / std::max(arguments.number("T"), 1e-20),
      .gain_step = widest_gain / gain_steps,
      .loss_steps = loss_steps,
      .gain_steps = gain_steps,
  };
}

namespace {

Kernel build_phonon_simple(Arguments& arguments) {
  const double radius = arguments.number("radius");
  const double atom_volume = std::pow(arguments.number("a"), 3) / 4;
  arguments.neglect_gravity("within the sample");
  arguments.correct_mcstas("whose phonons have 1 / (4 pi) of their cross-section, as with DW / 12.566 here");
  return make_kernel(kernel::PhononSimple<double>{
      .shape = {.solid = kernel::SampleForm::kCylinder,
                .outer = {radius, arguments.number("yheight") / 2, radius}},
      .aim = read_aim(arguments),
      .law = read_phonon_law(arguments, atom_volume, arguments.number("gap"),
                             arguments.integer("e_steps_low"), arguments.integer("e_steps_high")),
      .incoherent = macroscopic_cross_section(arguments.number("sigma_inc"), atom_volume),
      .absorption_rate =
          macroscopic_cross_section(arguments.number("sigma_abs"), atom_volume) * kernel::kThermalSpeed,
  });
}

}  // namespace

ComponentType phonon_simple_type() {
  const ParameterTypes crystal = {
      {"radius", "m", kRequired, kPositive, "Radius of the cylinder, which stands along y"},
      {"yheight", "m", kRequired, kPositive, "Height of the cylinder"},
      {"sigma_abs", "barn", kRequired, kNonNegative, "Absorption cross-section of an atom, at 2200 m/s"},
      {"sigma_inc", "barn", kRequired, kNonNegative,
       "Incoherent cross-section of an atom; it only attenuates"},
      {"a", "AA", kRequired, kPositive, "Lattice constant; the cubic axes are x, y and z"},
      {"b", "fm", kRequired, kAny, "Scattering length"},
      {"M", "u", kRequired, kPositive, "Mass of an atom"},
      {"c", "meV AA", kRequired, kPositive, "Speed of sound"},
      {"DW", "1", kRequired, kNonNegative, "Debye-Waller factor"},
      {"T", "K", kRequired, kNonNegative, "Temperature"},
      {"gap", "meV", 0.0, kNonNegative, "Energy of the branch at the Bragg points"},
      {"e_steps_low", "1", 50.0, kCount, "Steps in which final speeds below the ray's own are searched"},
      {"e_steps_high", "1", 50.0, kCount, "Steps in which higher speeds are searched"},
  };
  return {
      .name = "Phonon_simple",
      .summary = "One-phonon scattering by an fcc crystal with a single acoustic branch",
      .parameters = crystal + aim_parameters(),
      .example =
          "radius = 0.005\nyheight = 0.02\nsigma_abs = 0.17\nsigma_inc = 0.003\na = 4.95\nb = 9.4\n"
          "M = 207.2\nc = 10\nDW = 1\nT = 300\n",
      .build = build_phonon_simple,
      .role = Role::kSample,
      .outline = draw::body,
  };
}

}  // namespace psim
