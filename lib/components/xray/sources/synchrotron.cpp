#include "kernels/xray/synchrotron.hpp"

#include "lib/components/xray/sources/emission.hpp"
#include "lib/data/lookup.hpp"

namespace psim::xray {
namespace {

constexpr double kElectronMomentum =
    kernel::kElectronMass * kernel::kLightSpeed / kernel::kElementaryCharge;               // T m
constexpr double kWavelengthTimesEnergy = 2 * kernel::kPi * kernel::kEnergyPerWavenumber;  // angstrom keV

double gamma_of(const Arguments& arguments) {
  return arguments.number("Ee") * 1e9 / (kElectronMomentum * kernel::kLightSpeed);
}

// K is this times the field in T and the period in m.
constexpr double kDeflectionPerField = 1 / (2 * kernel::kPi * kElectronMomentum);

ParameterTypes ring_parameters() {
  return energy_parameters() +
         ParameterTypes{
             {"Ee", "GeV", 2.4, kPositive, "Energy of the electrons"},
             {"Ie", "A", 0.4, kPositive, "Current of the ring"},
             {"sigex", "m", 0.0, kNonNegative, "Standard deviation of the electrons' x"},
             {"sigey", "m", 0.0, kNonNegative, "Standard deviation of their y"},
             {"dist", "m", 1.0, kPositive, "Distance to the window into which rays are sent"},
             {"focus_xw", "m", 0.0, kNonNegative, "Width of that window; 0 for the source's own fan"},
             {"focus_yh", "m", 0.0, kNonNegative, "Height of that window; 0 for the source's own fan"},
         };
}

kernel::SourceWindow<double> read_window(const Arguments& arguments) {
  return {arguments.number("focus_xw"), arguments.number("focus_yh"), arguments.number("dist")};
}

// The kernels give the flux in a relative bandwidth, over the energy. A single energy stands for a band of
// 0.1 %.
kernel::Emission<double> with_ring_flux(const Arguments& arguments, kernel::Emission<double> emission,
                                        double sources) {
  const double width = emission.spread > 0 ? 2 * emission.spread : 1e-3 * emission.centre;
  if (emission.in_wavelength) {
    // An angstrom spans this many keV, which depends on the wavelength.
    const double low = std::max(emission.centre - emission.spread, 1e-3 * emission.centre);
    std::vector<double> wavelengths =
        evenly_spaced(std::log(low), std::log(emission.centre + emission.spread), 1000);
    std::vector<double> slopes;
    slopes.reserve(wavelengths.size());
    for (double& wavelength : wavelengths) {
      wavelength = std::exp(wavelength);
      slopes.push_back(kWavelengthTimesEnergy / (wavelength * wavelength));
    }
    emission.spectrum = make_curve(arguments.pools(), wavelengths, slopes);
  }
  emission.flux = kernel::kFineStructure * kernel::square(gamma_of(arguments)) * arguments.number("Ie") /
                  kernel::kElementaryCharge * width * sources;
  return emission;
}

// The order is so many thirds. The values are kept, since a sweep builds its source again for each point.
template <int Thirds>
kernel::Curve<double> bessel_curve(Pools& pools) {
  // No ray reaches beyond these limits with a weight that matters.
  static const std::vector<double> places = evenly_spaced(-25, 6, 1985);
  static const std::vector<double> values = [] {
    std::vector<double> all = places;
    for (double& value : all) {
      const double xi = std::exp(value);
      value = 2 * std::log(xi * std::cyl_bessel_k(Thirds / 3.0, xi)) + 2 * xi;
    }
    return all;
  }();
  return make_curve(pools, places, values);
}

Kernel make_magnet_source(const Arguments& arguments, double field, double half_fan, double length,
                          double poles) {
  arguments.correct_mcstas(
      "whose rays from a magnet are unpolarised, have a fixed spread, and carry the flux density on the axis "
      "where psim's carry photons per second");
  const double gamma = gamma_of(arguments), radius = gamma * kElectronMomentum / field;
  const double critical_wavenumber = 1.5 * gamma * gamma * gamma / (radius * kernel::kAngstromsPerMetre);
  return make_kernel(kernel::MagnetSource<double>{
      with_ring_flux(arguments, read_band(arguments, WavelengthSpread::kHalf, false), poles),
      read_window(arguments), arguments.number("sigex"), arguments.number("sigey"), 1 / gamma,
      critical_wavenumber * kernel::kEnergyPerWavenumber, half_fan, radius, length,
      bessel_curve<2>(arguments.pools()), bessel_curve<1>(arguments.pools())});
}

Kernel build_bending_magnet(Arguments& arguments) {
  // A magnet's flux is quoted for a fan of one milliradian.
  return make_magnet_source(arguments, arguments.number("B"), arguments.flag("focus_xw") ? 1 : 0.5e-3, 0, 1);
}

Kernel build_wiggler(Arguments& arguments) {
  const double period = arguments.number("length") / arguments.number("Nper");
  const bool has_field = arguments.given("B") && !(arguments.given("K") && arguments.flag("K"));
  const double deflection =
      has_field ? kDeflectionPerField * arguments.number("B") * period : arguments.number("K");
  if (deflection == 0) arguments.refuse("K", "the wiggler has no field. Give K or B.");
  if (arguments.flag("focus_xw") || arguments.flag("focus_yh")) {
    if (arguments.number("dist") <= arguments.number("length") / 2)
      arguments.refuse("dist", "the window is within the wiggler. Move it beyond length / 2.");
  }
  return make_magnet_source(arguments, deflection / (kDeflectionPerField * period),
                            deflection / gamma_of(arguments), arguments.number("length"),
                            2 * arguments.number("Nper"));
}

struct Magnets {
  double deflection, period;  // The period is in m.
};

// On the axis, the first harmonic has the wavelength period (1 + K^2 / 2) / (2 gamma^2).
Magnets read_magnets(const Arguments& arguments) {
  Magnets magnets{arguments.number("K"), arguments.number("lu")};
  const double first = arguments.number("E1st");
  const double reach = first > 0 ? 2 * kernel::square(gamma_of(arguments)) * kWavelengthTimesEnergy / first /
                                       kernel::kAngstromsPerMetre
                                 : 0;
  if (magnets.period == 0) magnets.period = reach / (1 + kernel::square(magnets.deflection) / 2);
  if (magnets.deflection == 0 && reach > magnets.period)
    magnets.deflection = std::sqrt(2 * (reach / magnets.period - 1));
  if (magnets.deflection == 0)
    magnets.deflection = kDeflectionPerField * arguments.number("B") * magnets.period;
  if (magnets.period == 0) arguments.refuse("lu", "the undulator has no period. Give it, or K and E1st.");
  if (magnets.deflection == 0) {
    arguments.refuse("E1st",
                     first > 0
                         ? fmt::format("with this period, the first harmonic is below {:.4g} keV. Give less.",
                                       first * reach / magnets.period)
                         : "the undulator has no field. Give K, B or E1st.");
  }
  return magnets;
}

// The phase of the integrand turns at most so often in a period. The midpoint rule needs a few more steps
// than that.
int steps_for(const Arguments& arguments, const kernel::UndulatorSource<double>& source) {
  const double wavelength = kWavelengthTimesEnergy / (source.emission.centre + source.emission.spread);
  const auto reach = [&](double window, double size, double divergence) {
    const double own = window > 0 ? (window / 2 + 4 * size) / source.window.distance + 4 * divergence
                                  : std::sqrt(2 * wavelength / (source.periods * source.period));
    return own * source.gamma;
  };
  const double x = reach(source.window.width, source.size_x, source.divergence_x);
  const double y = reach(source.window.height, source.size_y, source.divergence_y);
  const double turns = (1 + kernel::square(source.deflection + x) + y * y) * source.period /
                           (2 * wavelength * source.gamma * source.gamma) +
                       1;
  constexpr double kMostTurns = 20000;
  if (turns > kMostTurns)
    arguments.refuse(
        "E0",
        "this is thousands of times the first harmonic within the window. Use Wiggler, or a smaller window.");
  return static_cast<int>(turns / 2 + 3 * std::cbrt(turns)) + 3;
}

Kernel build_undulator(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Undulator is unpolarised, and has weights per relative bandwidth where psim's are photons per "
      "second");
  const Magnets magnets = read_magnets(arguments);
  const double gamma = gamma_of(arguments), period = magnets.period * kernel::kAngstromsPerMetre;
  const double first =
      2 * gamma * gamma * kWavelengthTimesEnergy / (period * (1 + kernel::square(magnets.deflection) / 2));
  kernel::UndulatorSource<double> source{
      with_ring_flux(arguments, read_energies(arguments, arguments.number_or("E0", first)), 1),
      read_window(arguments),
      arguments.number("sigex"),
      arguments.number("sigey"),
      arguments.number("sigepx"),
      arguments.number("sigepy"),
      arguments.number("dEe"),
      gamma,
      magnets.deflection,
      arguments.number("Nper"),
      period};
  source.steps = steps_for(arguments, source);
  return make_kernel(source);
}

constexpr ParameterType kNoGaussianWindow{"gauss_t", "1", 0.0, kAny, "No effect"};
constexpr ParameterType kNoRemanence{"Br", "T", 1.35, kAny, "No effect"};
constexpr ParameterType kNoReport{"verbose", "1", 0.0, kAny, "No effect"};

}  // namespace

ComponentType bending_magnet_type() {
  return {.name = "Bending_magnet",
          .summary = "The fan of a bending magnet, in photons per second",
          .parameters = ring_parameters() + wavelength_parameters(WavelengthSpread::kHalf) +
                        ParameterTypes{{"B", "T", 1.6, kPositive, "Magnetic field"}, kNoGaussianWindow},
          .example = "E0 = 10\ndE = 1\n",
          .build = build_bending_magnet,
          .role = Role::kSource};
}

ComponentType wiggler_type() {
  const ParameterTypes own = {
      {"K", "1", 3.0, kNonNegative, "Deflection parameter"},
      {"B", "T", 1.6, kNonNegative, "Strongest field, which counts if it is given and K is not"},
      {"Nper", "1", 1.0, kCount, "Number of periods"},
      {"length", "m", 1.0, kPositive, "Length of all periods"},
      kNoGaussianWindow,
      kNoRemanence,
      kNoReport,
  };
  return {.name = "Wiggler",
          .summary = "The fan of a wiggler's poles, in photons per second",
          .parameters = ring_parameters() + wavelength_parameters(WavelengthSpread::kHalf) + own,
          .example = "E0 = 20\ndE = 1\nK = 10\nNper = 20\n",
          .build = build_wiggler,
          .role = Role::kSource};
}

ComponentType undulator_type() {
  const ParameterTypes own = {
      {"sigepx", "rad", 0.0, kNonNegative, "Standard deviation of the electrons' horizontal angle"},
      {"sigepy", "rad", 0.0, kNonNegative, "Standard deviation of their vertical angle"},
      {"dEe", "1", 0.0, kFraction, "Relative standard deviation of their energy"},
      {"Nper", "1", 1.0, kCount, "Number of periods"},
      {"lu", "m", 16e-3, kNonNegative, "Period; 0 for that which K and E1st give"},
      {"K", "1", 0.0, kNonNegative, "Deflection parameter"},
      {"E1st", "keV", 0.0, kNonNegative,
       "Without K: the first harmonic on the axis. That is also the default of E0"},
      {"B", "T", 0.0, kNonNegative, "Without either: the strongest field"},
      {"quick_integ", "1", 0.0, kAny, "No effect"},
      kNoRemanence,
      kNoReport,
  };
  return {.name = "Undulator",
          .summary = "The harmonics of a plane undulator, in photons per second",
          .parameters = ring_parameters() + own,
          .example = "K = 1.5\nNper = 100\ndE = 0.05\n",
          .build = build_undulator,
          .role = Role::kSource};
}

}  // namespace psim::xray
