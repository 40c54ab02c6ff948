#include "lib/components/inelastic/sqw_material.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/components/diffraction/material.hpp"
#include "lib/components/diffraction/sum_rule.hpp"
#include "lib/components/inelastic/elastic_bands.hpp"

namespace psim {
namespace {

using kernel::kPi;
using Part = kernel::ScatteringPart<double>;

// Each constant is the parameter's if that is not 0, or else from the first header that has it.
class SqwConstants {
 public:
  explicit SqwConstants(const Arguments& arguments) : arguments_(arguments) {
    for (const char* name : {"Sqw_inc", "Sqw_coh"}) {
      if (arguments.text(name).empty()) continue;
      headers_.push_back(read_material_header(arguments, name, arguments.read<SqwFile>(name).table.header));
      // Without a multiplicity, rho counts formula units.
      if (!arguments.flag("rho"))
        count_formula_units(arguments, headers_.back(), arguments.number("powder_Vc"));
    }
  }

  // Returns barn per cell.
  double cross_section(std::string_view name, double MaterialHeader::*member) const {
    return std::max(setting(name, member), 0.0) * formula_units();
  }

  // Returns the cells in a cubic angstrom, or 0 if nothing gives their number.
  double number_density() const {
    if (arguments_.flag("rho")) return arguments_.number("rho");
    if (const double volume = setting("powder_Vc", &MaterialHeader::cell_volume); volume > 0) {
      if (arguments_.flag("density") || arguments_.flag("weight"))
        arguments_.warn("the cell's volume is known, so density and weight have no effect. Give rho.");
      return 1 / volume;
    }
    const double density = setting("density", &MaterialHeader::density);
    const double molar_mass = setting("weight", &MaterialHeader::molar_mass);
    if (density <= 0 || molar_mass <= 0) return 0;
    return 1 / (volume_of_formula_unit(density, molar_mass) * formula_units());
  }

 private:
  double from_headers(double MaterialHeader::*member) const {
    for (const MaterialHeader& header : headers_) {
      if (header.*member != 0) return header.*member;
    }
    return 0;
  }

  double setting(std::string_view name, double MaterialHeader::*member) const {
    return arguments_.number_or(name, from_headers(member));
  }

  double formula_units() const {
    const double units = from_headers(&MaterialHeader::formula_units);
    return units > 0 ? units : 1;
  }

  const Arguments& arguments_;
  std::vector<MaterialHeader> headers_;
};

QuantumCorrection read_quantum_correction(const Arguments& arguments) {
  using enum QuantumCorrection;
  const std::map<std::string, QuantumCorrection> known = {
      {"", kFrommhold},          {"default", kFrommhold},   {"standard", kFrommhold},
      {"Frommhold", kFrommhold}, {"Schofield", kSchofield}, {"Boltzmann", kSchofield},
      {"harmonic", kBader},      {"Bader", kBader}};
  const std::string name = arguments.text("quantum_correction");
  if (const auto found = known.find(name); found != known.end()) return found->second;
  arguments.refuse("quantum_correction", "give Frommhold, Schofield or Bader." +
                                             did_you_mean(name, {"Frommhold", "standard", "Schofield",
                                                                 "Boltzmann", "Bader", "harmonic"}));
}

// Returns the temperature in the file's header, or else in that of the component's other file.
std::optional<double> stated_temperature(const Arguments& arguments, std::string_view file_name) {
  for (const std::string_view name : {file_name, std::string_view("Sqw_inc"), std::string_view("Sqw_coh")}) {
    if (arguments.text(name).empty()) continue;
    const Header& header = arguments.read<SqwFile>(name).table.header;
    if (const std::optional<double> stated = header.number("Temperature"); stated > 0) {
      object_to_prose(arguments, name, header, {"Temperature"});
      return stated;
    }
  }
  return std::nullopt;
}

std::optional<double> shown_temperature(const Arguments& arguments, std::string_view file_name) {
  const std::optional<double> shown = temperature_of_asymmetry(arguments.read<SqwFile>(file_name),
                                                               std::max(arguments.number("threshold"), 0.0));
  if (!shown || *shown > 0) return shown;
  arguments.warn(
      fmt::format("{} is stronger at negative energies, as if at {:.0f} K. If its axis is the energy that "
                  "the neutron gains, change its sign.",
                  arguments.text(file_name), *shown));
  return std::nullopt;
}

Balance read_balance(const Arguments& arguments, std::string_view file_name) {
  const auto& file = arguments.read<SqwFile>(file_name);
  const std::optional<double> shown = shown_temperature(arguments, file_name);
  double temperature = arguments.number("T");
  if (temperature == -1) {
    temperature = 0;
  } else if (temperature == 0 || temperature == -2) {
    temperature = temperature == -2 && shown
                      ? *shown
                      : stated_temperature(arguments, file_name).value_or(shown.value_or(0));
    if (temperature == 0) {
      arguments.warn(fmt::format("{} has no temperature, so there is no detailed balance. Give T, or T = -1.",
                                 arguments.text(file_name)));
    }
  } else if (temperature < 0) {
    arguments.refuse("T", "give kelvin, 0 for the file's, -1 for no detailed balance, or -2 to fit it.");
  }
  if (arguments.number("classical") < 0)
    object_to_prose(arguments, file_name, file.table.header, {"classical"});
  double classical = arguments.number("classical") >= 0
                         ? arguments.number("classical")
                         : file.table.header.number("classical").value_or(shown ? 0 : 1);
  // A table whose sides show a temperature has its Bose factor, whatever its header says.
  if (classical != 0 && shown && arguments.number("classical") < 0) {
    arguments.note_correction("an S(q, w) that contradicts its header");
    arguments.warn(
        fmt::format("{} says that it is classical, but its sides show {:.0f} K. It is taken as quantum.",
                    arguments.text(file_name), *shown));
    classical = 0;
  }
  return {temperature, shown, classical != 0, read_quantum_correction(arguments)};
}

[[noreturn]] void refuse_empty_structure(const Arguments& arguments, std::string_view file_name) {
  arguments.refuse(file_name,
                   "it has no value above 0 and `threshold`. Check the file, or lower the threshold.");
}

// Any arrangement of atoms has a mean S(q) of about 1 or less.
void refuse_excess_scattering(const Arguments& arguments, std::string_view file_name, double mean,
                              std::string_view remedy) {
  constexpr double kMostMean = 1.5;
  if (mean <= kMostMean) return;
  arguments.refuse(file_name,
                   fmt::format("its S(q) has a mean of {:.3g} up to 6/angstrom, where the sum rule allows 1, "
                               "so it scatters more than its cross-section can. {}",
                               mean, remedy));
}

// `excluded` is 2 pi^2 times the number density for coherent scattering: the integral of q^2 (S(q) - 1) is
// minus that (Fischer et al., Rep. Prog. Phys. 69 (2006) 233).
Part read_matrix_part(const Arguments& arguments, std::string_view file_name, double excluded) {
  const SqwCells cells = make_sqw_cells(arguments.read<SqwFile>(file_name), arguments.number("threshold"),
                                        read_balance(arguments, file_name));
  const double moment = second_moment_in_q(cells);
  if (moment == 0) refuse_empty_structure(arguments, file_name);
  if (!std::isfinite(moment)) {
    arguments.refuse(file_name,
                     "detailed balance overflows at its largest transfers. Raise T, or cut the table.");
  }
  double norm = arguments.number_or("norm", 1);
  if (norm < 0) norm = (std::pow(cells.q_max, 3) / 3 - excluded) / moment;
  if (norm <= 0) {
    arguments.warn(fmt::format("{} ends at too low a q for the sum rule, and is taken as it is. Give norm.",
                               arguments.text(file_name)));
    norm = 1;
  }
  if (arguments.number("norm") < 0) {
    refuse_excess_scattering(
        arguments, file_name, norm * sum_rule_mean(cells),
        fmt::format("That is with norm = {:.3g}, which its largest q call for. Correct the "
                    "table, use another, or give norm.",
                    norm));
  }
  arguments.correct_mcstas("whose integral over a table of S(q, w) can be 10 % off");
  return make_inelastic_part(arguments.pools(), cells, norm);
}

bool lists_structure_factor(const Arguments& arguments, const Table& table) {
  const std::vector<double>& format = arguments.list("powder_format");
  return table.header.number("column_Sq") || (!format.empty() && format[0] < 0);
}

bool lists_powder_lines(const Arguments& arguments, const SqwFile& file) {
  return !file.is_matrix() && !lists_structure_factor(arguments, file.table);
}

// Returns whether Sqw_inc names the list whose lines Sqw_coh already scatters.
bool repeats_powder_lines(const Arguments& arguments) {
  if (arguments.text("Sqw_coh").empty() || arguments.number("sigma_coh") < 0) return false;
  const auto& file = arguments.read<SqwFile>("Sqw_inc");
  return &file == &arguments.read<SqwFile>("Sqw_coh") && lists_powder_lines(arguments, file);
}

double sum_rule_mean(const std::vector<ElasticBand>& bands) {
  double mean = 0;
  for (const ElasticBand& band : bands) {
    const double structure = 2 * band.content / (kernel::square(band.q_high) - kernel::square(band.q_low));
    mean += structure * (sum_rule_weight_below(band.q_high) - sum_rule_weight_below(band.q_low));
  }
  return mean;
}

Part read_elastic_part(const Arguments& arguments, std::string_view file_name,
                       const std::vector<ElasticBand>& bands) {
  if (std::ranges::none_of(bands, [](const ElasticBand& band) { return band.content > 0; }))
    refuse_empty_structure(arguments, file_name);
  if (arguments.number("norm") > 0 && arguments.number("norm") != 1)
    arguments.warn(fmt::format("norm has no effect on {}, which is elastic.", arguments.text(file_name)));
  return make_elastic_part(arguments.pools(), bands);
}

Part read_scattering_part(const Arguments& arguments, std::string_view file_name, std::string_view sigma_name,
                          double barns, double number_density) {
  if (arguments.number(sigma_name) < 0) return {};
  const bool is_coherent = file_name == "Sqw_coh";
  Part part{};
  if (arguments.text(file_name).empty()) {
    if (is_coherent && arguments.flag(sigma_name))
      arguments.warn("sigma_coh has no effect without Sqw_coh. For isotropic scattering, give sigma_inc.");
    if (is_coherent) return {};
  } else if (!is_coherent && repeats_powder_lines(arguments)) {
    arguments.warn(
        "Sqw_inc repeats the powder lines of Sqw_coh. They count once, and incoherent scattering is "
        "isotropic. Leave Sqw_inc out.");
  } else if (const auto& file = arguments.read<SqwFile>(file_name); lists_powder_lines(arguments, file)) {
    part = read_elastic_part(arguments, file_name, powder_bands(arguments, file_name, number_density));
    part.top_k = 1e6;  // Lines fall as 1 / k^2 at any speed.
    barns = 1;
  } else if (barns == 0) {
    arguments.warn(fmt::format("{} has no effect while {} is 0. Give it here, or in the file's header.",
                               file_name, sigma_name));
  } else if (file.is_matrix()) {
    part = read_matrix_part(arguments, file_name, is_coherent ? 2 * kPi * kPi * number_density : 0);
  } else {
    const std::vector<ElasticBand> bands =
        structure_factor_bands(file.table, std::max(arguments.number("threshold"), 0.0));
    if (!arguments.flag(sigma_name)) {
      refuse_excess_scattering(arguments, file_name, sum_rule_mean(bands),
                               fmt::format("Scale the table, or give {} to go with it.", sigma_name));
    }
    part = read_elastic_part(arguments, file_name, bands);
  }
  part.strength = 100 * barns * number_density;
  return part;
}

}  // namespace

ParameterTypes sqw_material_parameters() {
  return {
      {"Sqw_coh", "", "", kFile, "Coherent S(q, w), S(q) or powder lines"},
      {"Sqw_inc", "", "", kFile,
       "Incoherent S(q, w) or S(q); without it, that part is elastic and isotropic"},
      {"sigma_coh", "barn", 0.0, kAny,
       "Coherent cross-section of a formula unit; 0 for the file's, -1 for none"},
      {"sigma_inc", "barn", 0.0, kAny, "Incoherent cross-section, likewise"},
      {"sigma_abs", "barn", 0.0, kAny, "Absorption cross-section at 2200 m/s, likewise"},
      {"rho", "1/AA^3", 0.0, kNonNegative,
       "Number density of cells, or of formula units if the header has no multiplicity; 0 for the file's"},
      {"powder_Vc", "AA^3", 0.0, kNonNegative,
       "Volume of a cell, which gives rho if that is 0; 0 for the file's"},
      {"density", "g/cm^3", 0.0, kNonNegative, "Density, which with weight serves if nothing else gives rho"},
      {"weight", "g/mol", 0.0, kNonNegative, "Molar mass of a formula unit"},
      {"T", "K", 0.0, kAny,
       "Temperature for detailed balance; 0 for the file's, -1 for none, -2 to fit it to the file's two "
       "sides"},
      {"classical", "1", -1.0, kAny,
       "1 if S(q, w) is symmetric in energy, 0 if it has the Bose factor, -1 to go by the file"},
      {"quantum_correction", "", "Frommhold", kText,
       "For a classical S(q, w): Frommhold (standard), Schofield (Boltzmann) or Bader (harmonic)"},
      {"norm", "1", -1.0, kAny, "Factor for S(q, w); -1 to scale it by the sum rule; 0 is as 1"},
      {"threshold", "1", 1e-20, kAny, "Smaller values of S count as 0"},
      {"powder_format", "", kUnset, kList,
       "Columns of j, d, F2, DW, Dd, 1/2d, q, F and strain, unless the header has them; j = -1 for q and "
       "S(q)"},
      {"powder_barns", "1", 1.0, kFlag,
       "1 if powder lines have |F|^2 in barn, 0 for fm^2. If it is left out, the list's header decides"},
      {"powder_DW", "1", 0.0, kAny,
       "Debye-Waller factor of all lines, unless the file has a column; 0 for the header's, or 1"},
      {"powder_Dd", "1", 0.0, kAny, "RMS width of all lines in delta d / d, unless the file has a column"},
  };
}

kernel::SqwMaterial<double> read_sqw_material(const Arguments& arguments) {
  const SqwConstants constants(arguments);
  const double density = constants.number_density();
  const double coherent = constants.cross_section("sigma_coh", &MaterialHeader::coherent);
  const double incoherent = constants.cross_section("sigma_inc", &MaterialHeader::incoherent);
  const double absorption = constants.cross_section("sigma_abs", &MaterialHeader::absorption);
  if (density == 0) {
    if (coherent + incoherent + absorption > 0 || !arguments.text("Sqw_coh").empty() ||
        !arguments.text("Sqw_inc").empty()) {
      arguments.object_to("rho",
                          "without a density the sample does nothing. Give rho, or density and weight.");
    }
    return {};
  }
  return {read_scattering_part(arguments, "Sqw_coh", "sigma_coh", coherent, density),
          read_scattering_part(arguments, "Sqw_inc", "sigma_inc", incoherent, density),
          100 * absorption * density * kernel::kThermalSpeed};
}

}  // namespace psim
