#include "lib/components/monitors/gas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernels/core/neutron.hpp"
#include "lib/data/lookup.hpp"
#include "lib/data/table.hpp"

namespace psim {
namespace {

using StoppingPowers = std::map<double, double>;  // The map takes an ion's energy in keV to keV/um at 1 bar.

StoppingPowers read_stopping_powers(const Table& table) {
  const std::vector<double> powers = table.column(1);
  StoppingPowers by_energy;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.at(row, 0) <= 0 || powers[row] <= 0)
      table.refuse(row, "energy and stopping power must be positive.");
    if (!by_energy.emplace(table.at(row, 0), powers[row]).second)
      table.refuse(row, "an earlier row has this energy. Remove one of the two.");
  }
  return by_energy;
}

struct GasTable {
  explicit GasTable(const DataFile& file) {
    const std::vector<Table>& blocks = file.as<TableBlocks>().blocks;
    if (blocks.size() != 3 || blocks[2].values.size() != 1 || blocks[2].values[0] <= 0) {
      throw InputError(
          {file.path()},
          fmt::format("this has {} blocks of numbers. A gas table has the stopping powers of two "
                      "ions and then one positive cross-section, with comments only between them.",
                      blocks.size()));
    }
    ions[0] = read_stopping_powers(blocks[0]);
    ions[1] = read_stopping_powers(blocks[1]);
    cross_section = blocks[2].values[0];
  }

  std::array<StoppingPowers, 2> ions;
  double cross_section;  // This is for capture at 1.8 angstrom, in m^2.
};

// McStas keeps its tables in a folder that instruments need not name.
const GasTable& read_gas_table(const Arguments& arguments, std::string_view name) {
  const std::string file_name = arguments.text(name);
  if (file_name.empty()) arguments.refuse(name, "the detector needs this table. Name a file.");
  const std::string in_folder = "Gas_tables/" + file_name;
  const bool is_in_folder = !arguments.files().has(file_name) && arguments.files().has(in_folder);
  return arguments.read<GasTable>(name, is_in_folder ? in_folder : file_name);
}

// The ion slows from each row's energy to the next lower one at that row's stopping power.
kernel::IonTrack<double> follow_ion(const Arguments& arguments, const StoppingPowers& converter,
                                    const StoppingPowers& stopper) {
  const auto same_energy = [](const auto& a, const auto& b) { return a.first == b.first; };
  if (!std::ranges::equal(converter, stopper, same_energy)) {
    arguments.refuse("FN_Stop", fmt::format("its energies differ from those in {}. Give two tables for the "
                                            "same reaction, with the same rows.",
                                            arguments.text("FN_Conv")));
  }
  std::vector<double> lengths{0}, energies{0}, centroids{0};
  double moment = 0;
  for (auto row = converter.rbegin(); row != converter.rend(); ++row) {
    const double loss = row->first - (std::next(row) == converter.rend() ? 0 : std::next(row)->first);
    const double per_micron = arguments.number("PressureConv") * row->second +
                              arguments.number("PressureStop") * stopper.at(row->first);
    const double step = 1e-6 * loss / per_micron;
    moment += loss * (lengths.back() + step / 2);
    lengths.push_back(lengths.back() + step);
    energies.push_back(energies.back() + loss);
    centroids.push_back(moment / energies.back());
  }
  if (!arguments.flag("interpolate")) {
    lengths = {0, lengths.back()};
    energies = {0, energies.back()};
    centroids = {0, lengths.back() / 2};
  }
  return {make_curve(arguments.pools(), lengths, energies),
          make_curve(arguments.pools(), lengths, centroids)};
}

}  // namespace

ParameterTypes counting_gas_parameters() {
  return {
      {"FN_Conv", "", "He3inHe.table", kFile, "Table of the gas that captures neutrons"},
      {"FN_Stop", "", "He3inCF4.table", kFile, "Table of the gas that stops the ions"},
      {"PressureConv", "bar", 5.0, kPositive, "Pressure of the first, at 298 K"},
      {"PressureStop", "bar", 1.0, kNonNegative, "Pressure of the second"},
      {"interpolate", "1", 1.0, kFlag, "Follow the ions' Bragg curves; at 0 they lose energy evenly"},
  };
}

CountingGas read_counting_gas(const Arguments& arguments) {
  constexpr double kAtomsPerBar = 6.022045e23 / 24.7796e-3;  // This is per cubic metre at 298 K.
  constexpr double kTabulatedSpeed = kernel::kSpeedTimesWavelength / 1.8;
  const GasTable& converter = read_gas_table(arguments, "FN_Conv");
  const GasTable& stopper = read_gas_table(arguments, "FN_Stop");
  if (converter.cross_section != stopper.cross_section) {
    arguments.refuse("FN_Stop", fmt::format("its cross-section differs from that in {}. Give two tables for "
                                            "the same reaction.",
                                            arguments.text("FN_Conv")));
  }
  return {kAtomsPerBar * arguments.number("PressureConv") * converter.cross_section * kTabulatedSpeed,
          converter.ions[0].rbegin()->first + converter.ions[1].rbegin()->first,
          follow_ion(arguments, converter.ions[0], stopper.ions[0]),
          follow_ion(arguments, converter.ions[1], stopper.ions[1])};
}

}  // namespace psim
