#include <algorithm>
#include <cmath>

#include "kernels/inelastic/phonon.hpp"
#include "kernels/inelastic/spot_sample.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/samples/transport.hpp"

namespace psim {
namespace {

kernel::Shape<double> solid_cylinder(double radius, double height) {
  return {.solid = kernel::SampleForm::kCylinder, .outer = {radius, height / 2, radius}};
}

kernel::Shape<double> read_spot_shape(const Arguments& arguments) {
  const Vector box{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zthick")};
  if (arguments.flag("radius_o") && arguments.flag("h")) {
    if (length(box) > 0) arguments.warn("xwidth, yheight and zthick have no effect unless radius_o is 0.");
    return solid_cylinder(arguments.number("radius_o"), arguments.number("h"));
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

Kernel build_phonon_simple(Arguments& arguments) {
  using kernel::kPi;
  using kernel::square;
  const double a = arguments.number("a"), c = arguments.number("c");
  const double atom_volume = a * a * a / 4;
  // In m/s: twice the speed of sound, or what the hardest phonon gives a neutron at rest.
  const double widest_gain =
      std::max(2 * c * kernel::kWavenumberPerSpeed / kernel::kEnergyPerSpeed2,
               std::sqrt(std::hypot(arguments.number("gap"), 4 * c / a) / kernel::kEnergyPerSpeed2));
  arguments.neglect_gravity("within the sample");
  arguments.correct_mcstas("whose phonons have 1 / (4 pi) of their cross-section, as with DW / 12.566 here");
  return make_kernel(kernel::PhononSimple<double>{
      .shape = solid_cylinder(arguments.number("radius"), arguments.number("yheight")),
      .aim = read_aim(arguments),
      .dispersion = {square(arguments.number("gap")), 8 * square(c / a),
                     a * kernel::kWavenumberPerSpeed / (8 * kPi)},
      .strength =
          arguments.number("DW") * square(arguments.number("b")) / (arguments.number("M") * atom_volume),
      .incoherent = macroscopic_cross_section(arguments.number("sigma_inc"), atom_volume),
      .absorption_rate =
          macroscopic_cross_section(arguments.number("sigma_abs"), atom_volume) * kernel::kThermalSpeed,
      .inverse_kt = kernel::kKelvinPerMeV / std::max(arguments.number("T"), 1e-20),
      .gain_step = widest_gain / arguments.integer("e_steps_high"),
      .loss_steps = arguments.integer("e_steps_low"),
      .gain_steps = arguments.integer("e_steps_high"),
  });
}

}  // namespace

ComponentType spot_sample_type() {
  using enum Domain;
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
  };
}

ComponentType phonon_simple_type() {
  using enum Domain;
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
  };
}

}  // namespace psim
