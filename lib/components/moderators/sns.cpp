#include <algorithm>
#include <cmath>

#include "lib/components/moderators/emission.hpp"
#include "lib/data/table.hpp"

namespace psim {
namespace {

// An SNS source file has a spectrum, and then a pulse shape for each energy. Both are linear between points.
class SnsTable {
 public:
  explicit SnsTable(const DataFile& file) {
    const std::vector<Table>& blocks = file.as<TableBlocks>().blocks;
    for (const Table& block : blocks) {
      if (block.columns < 3) block.refuse(0, "an SNS source file has the flux in its third column.");
    }
    read_spectrum(blocks[0]);
    for (std::size_t i = 1; i < blocks.size(); ++i) read_pulses(blocks[i]);
    if (pulses_.empty()) {
      throw InputError({file.path()},
                       "no pulse shapes follow the spectrum. Name one of the SNS's source files.");
    }
  }

  // The weights are in neutrons per pulse and sr. Between two energies, the two fluxes blend linearly.
  Emission emission(const EnergyRange& range) const {
    Emission found{
        .pulses = pulses_,
        .covered = {std::max(range.low, energies_.front()), std::min(range.high, energies_.back())}};
    for (std::size_t i = 0; i + 1 < energies_.size(); ++i) {
      const double low = std::max(energies_[i], range.low);
      const double high = std::min(energies_[i + 1], range.high);
      if (low >= high) continue;
      for (const std::size_t end : {i, i + 1}) {
        const auto faded = [&](double energy) {
          return fluxes_[end] * (1 - std::abs(energy - energies_[end]) / (energies_[i + 1] - energies_[i]));
        };
        found.bands.push_back(
            {Trapezoid::between(low, high, faded(low), faded(high)), nearest_pulse(energies_[end])});
      }
    }
    return found;
  }

 private:
  static constexpr double kElectronvolt = 1e3;  // meV
  static constexpr double kMicrosecond = 1e-6;

  static double flux_in(const Table& table, std::size_t row) {
    if (table.at(row, 2) < 0) table.refuse(row, "a flux cannot be negative.");
    return table.at(row, 2);
  }

  void read_spectrum(const Table& table) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double energy = table.at(row, 0) * kElectronvolt;
      if (energy <= (row > 0 ? energies_.back() : 0))
        table.refuse(row, "the energies must be positive, and rise.");
      energies_.push_back(energy);
      fluxes_.push_back(flux_in(table, row) / kElectronvolt);
    }
  }

  // Reads rows of time, energy and brightness. A pulse in which no neutron was scored is left out.
  void read_pulses(const Table& table) {
    for (std::size_t row = 0; row < table.rows();) {
      const double energy = table.at(row, 1);
      std::vector<Trapezoid> pulse;
      for (++row; row < table.rows() && table.at(row, 1) == energy; ++row) {
        if (table.at(row, 0) < table.at(row - 1, 0)) table.refuse(row, "the times of one energy must rise.");
        pulse.push_back(Trapezoid::between(table.at(row - 1, 0) * kMicrosecond,
                                           table.at(row, 0) * kMicrosecond, flux_in(table, row - 1),
                                           flux_in(table, row)));
      }
      if (weight_of(pulse) == 0) continue;
      pulse_energies_.push_back(energy * kElectronvolt);
      pulses_.push_back(std::move(pulse));
    }
  }

  std::size_t nearest_pulse(double energy) const {
    const auto is_nearer = [&](double a, double b) { return std::abs(a - energy) < std::abs(b - energy); };
    return std::ranges::min_element(pulse_energies_, is_nearer) - pulse_energies_.begin();
  }

  std::vector<double> energies_, fluxes_;  // meV, and per meV
  std::vector<double> pulse_energies_;
  std::vector<std::vector<Trapezoid>> pulses_;
};

Kernel build_sns_source(Arguments& arguments) {
  const EnergyRange range{arguments.number("Emin"), arguments.number("Emax")};
  arguments.require_less("Emin", "Emax");
  if (arguments.text("filename").empty()) arguments.refuse("filename", "name one of the SNS's source files.");
  const ModeratorView view{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("dist"),
                           arguments.number("focus_xw"), arguments.number("focus_yh")};
  arguments.correct_mcstas(
      "whose SNS_source is some 0.2 % weaker, and moves all of its pulse to before 1.8 ms");
  constexpr double kTabulatedArea = 0.1 * 0.12;  // m^2
  const double solid_angle = view.focus_width * view.focus_height / (view.distance * view.distance);
  // Rays are even in angle, and not over the rectangle. That shifts intensity, and takes none away.
  const double mean_dimming = view.distance * view.distance * view.mean_inverse_square();
  const TabulatedSource source{
      .view = view,
      .scale = view.width * view.height / kTabulatedArea * solid_angle / mean_dimming,
      .dims_obliquely = true};
  return make_tabulated_moderator(arguments, source, arguments.read<SnsTable>("filename").emission(range),
                                  range, "filename");
}

}  // namespace

ComponentType sns_source_type() {
  return {
      .name = "SNS_source",
      .summary = "A moderator of the SNS, from one of its source files. Intensities are per pulse",
      .parameters =
          {
              {"filename", "", kRequired, kFile, "The beamline's spectrum and pulse shapes"},
              {"xwidth", "m", 0.1, kPositive, "Width"},
              {"yheight", "m", 0.12, kPositive, "Height"},
              {"dist", "m", kRequired, kPositive, "Distance to the rectangle that rays are aimed at"},
              {"focus_xw", "m", kRequired, kPositive, "Width of that rectangle"},
              {"focus_yh", "m", kRequired, kPositive, "Height of that rectangle"},
              {"Emin", "meV", kRequired, kNonNegative, "Lowest energy"},
              {"Emax", "meV", kRequired, kPositive, "Highest energy"},
          },
      .example =
          "filename = \"source_sct091_tu_11_1.dat\"\ndist = 2.5\nfocus_xw = 0.1\nfocus_yh = 0.1\nEmin = "
          "5\nEmax = 50\n",
      .build = build_sns_source,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
