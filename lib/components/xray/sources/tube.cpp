// The yields and depths are Ebel's fits (X-Ray Spectrometry 28, 255), for electrons that strike the anode
// squarely.
#include "kernels/xray/tube.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/components/xray/material.hpp"
#include "lib/data/lookup.hpp"
#include "lib/data/pools.hpp"

namespace psim::xray {
namespace {

class Anode {
 public:
  Anode(const atoms::Constituent& element, double voltage, double current)
      : element_(element), z_(element.z), voltage_(voltage), milliamperes_(1e3 * current) {}

  // Returns photons per second, steradian and keV.
  double continuum(double energy) const {
    const double power = 1.109 - 0.00435 * z_ + 0.00175 * voltage_;
    return 1.35e9 * milliamperes_ * z_ * std::pow(std::max(voltage_ / energy - 1, 0.0), power);
  }

  // Returns the vacancies per second and steradian in the K shell, or in one of the L shells.
  double vacancies(int shell, double edge) const {
    const double u = voltage_ / edge, log_u = std::log(u);
    const double electrons = shell == 3 ? 4 : 2, cross_section = shell == 0 ? 0.35 : 0.25;
    const double stopping =
        electrons * cross_section / z_ *
        (u * log_u + 1 - u +
         16.05 * std::sqrt(ionisation() / edge) * (std::sqrt(u) * log_u + 2 * (1 - std::sqrt(u))));
    const double backscatter =
        1 - 0.0081517 * z_ + 3.613e-5 * z_ * z_ + 0.009583 * z_ * std::exp(-u) + 0.001141 * voltage_;
    return 5e13 * milliamperes_ * stopping * backscatter;
  }

  // Returns the optical depth, at `energy`, of twice the mean depth at which electrons still have
  // `threshold`.
  double opacity(double energy, double threshold) const {
    const double log_z = std::log(z_), log_u = std::max(std::log(voltage_ / threshold), 0.0);
    const double range = element_.atomic_weight / z_ *
                         (0.787e-5 * std::sqrt(ionisation()) * std::pow(voltage_, 1.5) +
                          0.735e-6 * voltage_ * voltage_);  // g/cm^2
    const double eta = std::pow(voltage_, 0.1382 - 0.9211 / std::sqrt(z_)) *
                       (0.1904 + log_z * (-0.2236 + log_z * (0.1292 - 0.0149 * log_z)));
    const double depth = range * log_u * (0.49269 + eta * (-1.0987 + 0.78557 * eta)) /
                         (0.70256 + eta * (-1.09865 + 1.0046 * eta) + log_u);
    return 2 * depth * atoms::cross_sections(element_.z, energy).photoelectric;
  }

 private:
  double ionisation() const { return 0.0135 * z_; }  // keV

  atoms::Constituent element_;
  double z_, voltage_, milliamperes_;
};

void add_lines(const Arguments& arguments, const Anode& anode, int z, kernel::XrayTube<double>& tube) {
  std::vector<kernel::TubeLine<double>> lines;
  std::vector<double> strengths;
  for (int number = 0; number < 4; ++number) {
    const atoms::Shell shell = atoms::shell_of(z, number);
    if (shell.edge <= 0 || shell.edge >= arguments.number("E0")) continue;
    for (const atoms::EmissionLine& line : shell.lines) {
      const double half_width = std::max(line.width / 2, 1e-5 * line.energy);
      const auto turn_at = [&](double energy) {
        return std::atan((energy - line.energy) / half_width) / (2 * kernel::kPi);
      };
      const double first = turn_at(tube.lowest), turns = turn_at(tube.highest) - first;
      // The far wings of a Lorentzian are not real, so a line counts only near the band.
      const double margin = tube.is_lorentzian ? 0.02 * line.energy : 6 * half_width;
      if (line.energy + margin < tube.lowest || line.energy - margin > tube.highest) continue;
      lines.push_back({line.energy, half_width, first, turns, anode.opacity(line.energy, shell.edge)});
      strengths.push_back(anode.vacancies(number, shell.edge) * shell.yield * line.rate *
                          (tube.is_lorentzian ? 2 * turns : 1));
    }
  }
  if (lines.empty()) {
    tube.continuum_share = 1;
    return;
  }
  tube.lines = arguments.pools().add(lines);
  tube.strengths = make_cumulative(arguments.pools(), strengths);
}

Kernel build_source_lab(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Source_lab lacks the window's solid angle, and the absorption in the anode");
  const Material material = named_material(arguments, "material_datafile");
  if (material.constituents.size() != 1)
    arguments.refuse("material_datafile", "the anode must be one element. Give its symbol, such as \"Cu\".");
  if (!atoms::has_xraylib())
    arguments.refuse("the tube's lines come from xraylib, but this psim was built without it.");
  const double voltage = arguments.number("E0");
  kernel::XrayTube<double> tube{
      .window = {arguments.number("focus_xw"), arguments.number("focus_yh"), arguments.number("dist")},
      .spot_width = arguments.number("width"),
      .spot_length = arguments.number("height"),
      .take_off = kernel::sin_cos(arguments.number("take_off") * kernel::kDegree),
      .shift = arguments.flag("exit_window_refpt") ? arguments.number("dist") : 0,
      .lowest = arguments.number("Emin"),
      .highest = std::min(arguments.number_or("Emax", voltage), voltage),
      .continuum_share = std::clamp(arguments.number("frac"), 0.001, 0.999),
      .is_lorentzian = arguments.flag("lorentzian")};
  if (tube.lowest >= tube.highest)
    arguments.refuse("Emin", "no energies are left. Give less than Emax and E0.");
  if (voltage > atoms::kHighestEnergy) arguments.refuse("E0", "it is in kV, and must be below 800.");

  const Anode anode(material.constituents[0], voltage, arguments.number("tube_current"));
  std::vector<double> energies = energy_grid(material, atoms::kLowestEnergy, 200), continuum, opacity;
  std::erase_if(energies, [&](double energy) { return energy <= tube.lowest || energy >= tube.highest; });
  energies.insert(energies.begin(), tube.lowest);
  energies.push_back(tube.highest);
  for (const double energy : energies) {
    continuum.push_back(anode.continuum(energy));
    opacity.push_back(anode.opacity(energy, energy));
  }
  tube.continuum = make_curve(arguments.pools(), energies, continuum);
  tube.opacity = make_curve(arguments.pools(), energies, opacity);
  add_lines(arguments, anode, material.constituents[0].z, tube);
  return make_kernel(tube);
}

}  // namespace

ComponentType source_lab_type() {
  return {
      .name = "Source_lab",
      .summary = "An X-ray tube, with its lines and bremsstrahlung in photons per second",
      .parameters =
          {
              {"material_datafile", "", "Cu.txt", kText, "Element of the anode, or McXtrace's table of it"},
              {"E0", "kV", 20.0, kPositive, "Voltage"},
              {"tube_current", "A", 1e-3, kPositive, "Current"},
              {"width", "m", 1e-3, kNonNegative, "Width of the electrons' spot, along x"},
              {"height", "m", 1e-3, kNonNegative, "Length of that spot on the anode"},
              {"take_off", "deg", 6.0, kAny, "Angle of the z axis above the anode's surface"},
              {"dist", "m", 1.0, kPositive, "Distance to the window into which rays are sent"},
              {"focus_xw", "m", 5e-3, kPositive, "Width of that window"},
              {"focus_yh", "m", 5e-3, kPositive, "Height of that window"},
              {"exit_window_refpt", "1", 0.0, kFlag, "Puts the origin at the window, in place of the spot"},
              {"Emin", "keV", 1.0, kPositive, "Lowest energy that is traced"},
              {"Emax", "keV", 0.0, kNonNegative, "Highest energy that is traced; 0 for E0"},
              {"frac", "1", 0.1, kFraction,
               "Share of the rays for bremsstrahlung; the weights make up for it"},
              {"lorentzian", "1", 1.0, kFlag,
               "Gives the lines their true shape, in place of a Gaussian of the same width"},
              {"thickness", "m", 100e-6, kAny, "No effect: the anode stops all electrons"},
              {"xwidth", "m", 0.0, kAny, "No effect"},
              {"yheight", "m", 0.0, kAny, "No effect"},
          },
      .example = "E0 = 40\n",
      .build = build_source_lab,
      .role = Role::kSource};
}

}  // namespace psim::xray
