#include "lib/components/xray/material.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>
#include <mutex>
#include <regex>

#include "lib/components/diffraction/cif_material.hpp"
#include "lib/components/diffraction/lattice.hpp"
#include "lib/data/crystal_structure.hpp"
#include "lib/data/gemmi/elements.hpp"
#include "lib/data/lookup.hpp"
#include "lib/data/pools.hpp"
#include "lib/data/reflections.hpp"

namespace psim::xray {
namespace {

using Row = kernel::OpticalRow<double>;

// NIST's tables of form factors have the columns E, f1, f2, and three coefficients of which the last is the
// total. Its tables of attenuation have E, the total, and the part that is absorbed.
constexpr std::size_t kTotalColumn = 5;

Material material_in_table(const Arguments& arguments, std::string_view parameter, const Table& table) {
  if ((table.columns > 3 && table.columns <= kTotalColumn) || table.columns < 2 || table.rows() < 2) {
    arguments.refuse(
        parameter,
        "this is no table of a material. Give rows of E in keV and mu/rho in cm^2/g, or of NIST's "
        "E, f1, f2 and three such coefficients.");
  }
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!(table.at(row, 0) > 0) || table.at(row, table.columns > kTotalColumn ? kTotalColumn : 1) < 0)
      arguments.refuse(parameter, fmt::format("line {} needs an energy above 0, and no negative attenuation.",
                                              table.lines[row]));
  }
  Material material{&table, {}, table.header.number("rho").value_or(0)};
  const std::optional<double> z = table.header.number("Z"), weight = table.header.number("A[r]");
  if (z && weight && *z >= 1 && *z <= 118 && *weight > 0)
    material.constituents = {{static_cast<int>(*z), 1, *weight}};
  return material;
}

Material material_of(const atoms::Compound& compound) {
  return {nullptr, compound.constituents, compound.density};
}

bool is_crystal_file(const std::string& name) {
  return std::ranges::any_of(std::array{".cif", ".laz", ".lau", ".hkl"},
                             [&](const char* ending) { return boost::iends_with(name, ending); });
}

Material material_of_structure(const CrystalStructure& structure) {
  std::map<int, double> masses;
  double total = 0;
  for (const AtomSite& site : structure.sites) {
    if (!(site.atoms > 0)) continue;
    const atoms::Constituent element = atoms::element(atomic_number(site.element)).constituents.at(0);
    masses[element.z] += site.atoms * element.atomic_weight;
    total += site.atoms * element.atomic_weight;
  }
  Material material{
      .density = total / (kAvogadro * 1e-24 * volume_of(cell_with(structure.lengths, structure.angles)))};
  for (const auto& [z, mass] : masses)
    material.constituents.push_back({z, mass / total, atoms::element(z).constituents[0].atomic_weight});
  return material;
}

// A list that was made from a CIF file has the cell's contents as its title, as in "TITLE La1 B6 [Cubic]".
Material material_of_list(const Header& header) {
  if (const auto z = header.number("At_number"); z && *z >= 1 && *z <= 118)
    return material_of(atoms::element(static_cast<int>(*z)));
  const std::string text = header.text().substr(0, 4000);
  std::smatch found;
  if (!std::regex_search(text, found, std::regex(R"(TITLE +((?:[A-Z][a-z]?[0-9.]{1,9} ?){1,40})[ \[])")))
    return {};
  return material_of(atoms::compound(boost::erase_all_copy(found.str(1), " ")));
}

double attenuation_of_atoms(const Material& material, double energy) {
  double sum = 0;
  for (const atoms::Constituent& constituent : material.constituents) {
    const atoms::CrossSections parts = atoms::cross_sections(constituent.z, energy);
    sum += constituent.mass_fraction * (parts.photoelectric + parts.rayleigh + parts.compton);
  }
  return 100 * material.density * sum;
}

// A material counts as an insulator if it has hydrogen, nitrogen, oxygen, a halogen or a noble gas.
bool is_insulator(const Material& material) {
  constexpr std::array kElements{1, 2, 7, 8, 9, 10, 17, 18, 35, 36, 53, 54};
  return std::ranges::find_first_of(material.constituents, kElements, {}, &atoms::Constituent::z) !=
         material.constituents.end();
}

// One electron in a cubic angstrom adds this to the refraction.
constexpr double kPerElectron = 4 * kernel::kPi * kernel::kElectronRadius;

std::vector<Row> rows_of_table(const Material& material) {
  const Table& table = *material.table;
  const bool has_factors = table.columns > kTotalColumn && !material.constituents.empty();
  const double per_factor =
      has_factors ? kPerElectron * material.number_density(material.constituents[0]) : 0;
  std::vector<Row> rows;
  rows.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows.push_back({table.at(row, 0), per_factor * table.at(row, 1),
                    has_factors ? per_factor * table.at(row, 2) : 0,
                    100 * material.density * table.at(row, table.columns > kTotalColumn ? kTotalColumn : 1)});
  }
  std::ranges::stable_sort(rows, {}, &Row::energy);
  return rows;
}

// A sweep builds its components again for each point, so the rows are kept, for a density of 1.
std::vector<Row> rows_from_xraylib(const Material& material) {
  static std::mutex mutex;
  static std::map<std::vector<std::pair<int, double>>, std::vector<Row>> known;
  std::vector<std::pair<int, double>> key;
  key.reserve(material.constituents.size());
  for (const atoms::Constituent& constituent : material.constituents)
    key.emplace_back(constituent.z, constituent.mass_fraction);
  const std::scoped_lock lock(mutex);
  constexpr std::size_t kMostKept = 100;
  if (known.size() > kMostKept) known.clear();
  const auto [entry, is_new] = known.try_emplace(key);
  if (is_new) {
    const Material unit{nullptr, material.constituents, 1};
    // Steps of 0.5 % keep a straight line within 4e-5 of the law 1/E^3.
    for (const double energy : energy_grid(unit, atoms::kLowestEnergy, 200)) {
      Row& row = entry->second.emplace_back(Row{energy, 0, 0, attenuation_of(unit, energy)});
      for (const atoms::Constituent& constituent : unit.constituents) {
        const atoms::ScatteringFactors factors = atoms::scattering_factors(constituent.z, energy);
        row.refraction += kPerElectron * unit.number_density(constituent) * factors.f1;
        row.absorption += kPerElectron * unit.number_density(constituent) * factors.f2;
      }
    }
  }
  std::vector<Row> rows = entry->second;
  for (Row& row : rows)
    row = {row.energy, row.refraction * material.density, row.absorption * material.density,
           row.attenuation * material.density};
  return rows;
}

}  // namespace

Material named_material(const Arguments& arguments, std::string_view parameter) {
  std::string name = arguments.text(parameter);
  if (name.empty()) return {};
  if (is_crystal_file(name)) {
    Material material = material_of_crystal(arguments, parameter);
    if (!material.exists())
      arguments.refuse(parameter, "this file does not say what its crystal is made of. Give the formula.");
    return material;
  }
  // McXtrace's table of an element is named after it, and xraylib stands in where that table is not
  // installed.
  const bool is_element_table = name.ends_with(".txt") && atomic_number(name.substr(0, name.size() - 4)) > 0;
  const bool names_file = std::regex_search(name.substr(0, 1000), std::regex(R"(\.[a-z][a-z0-9]{1,4}$)"));
  if (names_file && (arguments.files().has(name) || !is_element_table || !atoms::has_xraylib()))
    return material_in_table(arguments, parameter, arguments.read<Table>(parameter));
  if (is_element_table) name.resize(name.size() - 4);
  try {
    return material_of(atoms::compound(boost::trim_copy(name)));
  } catch (const InputError& error) {
    if (arguments.files().has(name))
      return material_in_table(arguments, parameter, arguments.read<Table>(parameter));
    arguments.refuse(parameter, error.what());
  }
}

Material read_material(const Arguments& arguments, std::string_view parameter, double density,
                       std::string_view density_parameter) {
  Material material = named_material(arguments, parameter);
  if (density > 0) material.density = density;
  if (material.exists() && !(material.density > 0))
    arguments.refuse(parameter,
                     fmt::format("its density is not known. Give {} in g/cm^3.", density_parameter));
  return material;
}

Material material_of_crystal(const Arguments& arguments, std::string_view parameter) {
  if (is_cif(arguments.text(parameter))) {
    const auto& structure = arguments.read<CrystalStructure>(parameter);
    try {
      return material_of_structure(structure);
    } catch (const InputError& error) {
      arguments.refuse(parameter, error.what());
    }
  }
  const Header& header = arguments.read<Table>(parameter).header;
  try {
    Material material = material_of_list(header);
    material.density = header.number("density").value_or(material.density);
    return material;
  } catch (const InputError&) {
    return {};  // The title only looked like a formula.
  }
}

double density_of_crystal(const Arguments& arguments, std::string_view parameter) {
  if (arguments.text(parameter).empty()) return 0;
  if (is_cif(arguments.text(parameter))) return material_of_crystal(arguments, parameter).density;
  return arguments.read<Table>(parameter).header.number("density").value_or(0);
}

std::vector<double> energy_grid(const Material& material, double lowest, double per_log) {
  std::vector<double> energies;
  const double range = std::log(atoms::kHighestEnergy / lowest);
  const int steps = static_cast<int>(range * per_log);
  // xraylib's tables leave out their own ends.
  for (int i = 0; i <= steps; ++i) energies.push_back(lowest * std::exp(range * (i + 1e-3) / (steps + 2e-3)));
  for (const atoms::Constituent& constituent : material.constituents) {
    for (const double edge : atoms::edges(constituent.z)) {
      // f1 has a cusp at an edge.
      for (const double offset : {-2e-3, -5e-4, -2e-6, 2e-6, 5e-4, 2e-3}) {
        if (edge > 1.01 * lowest) energies.push_back(edge * (1 + offset));
      }
    }
  }
  std::ranges::sort(energies);
  energies.erase(std::unique(energies.begin(), energies.end()), energies.end());
  return energies;
}

// Free atoms absorb nothing below their ionisation energy, but metals and semiconductors are opaque there.
double attenuation_of(const Material& material, double energy) {
  constexpr double kAboveIonisation = 0.03;  // keV
  const double free = attenuation_of_atoms(material, energy);
  if (energy >= kAboveIonisation || is_insulator(material)) return free;
  return std::max(free, attenuation_of_atoms(material, kAboveIonisation));
}

kernel::OpticalConstants<double> make_optical_constants(const Arguments& arguments,
                                                        const Material& material) {
  if (!material.exists()) return {};
  const std::vector<Row> rows =
      material.table != nullptr ? rows_of_table(material) : rows_from_xraylib(material);
  const double log_lowest = std::log(rows.front().energy);
  const double steps_per_log =
      2 * static_cast<double>(rows.size()) / std::max(std::log(rows.back().energy) - log_lowest, 1e-6);
  std::vector<int> first_rows(2 * rows.size());
  for (std::size_t step = 0; step < first_rows.size(); ++step) {
    // The margin covers the rounding of a logarithm in single precision.
    const double energy = std::exp(log_lowest + static_cast<double>(step) / steps_per_log - 1e-5);
    const auto above = std::ranges::upper_bound(rows, energy, {}, &Row::energy) - rows.begin();
    first_rows[step] = static_cast<int>(std::clamp<std::ptrdiff_t>(above - 1, 0, std::ssize(rows) - 2));
  }
  return {arguments.pools().add(rows), arguments.pools().add(first_rows), log_lowest, steps_per_log};
}

void require_refraction(const Arguments& arguments, std::string_view parameter, const Material& material) {
  if (!material.exists())
    arguments.refuse(parameter, "no material is named. Give a formula, such as \"Be\".");
  if (material.table != nullptr &&
      (material.table->columns <= kTotalColumn || material.constituents.empty())) {
    arguments.refuse(
        parameter,
        "this table lacks f1 and f2, or Z and A[r] in its header, so it gives no refractive index. "
        "Give the material's formula.");
  }
}

kernel::OpticalConstants<double> read_optical_constants(const Arguments& arguments,
                                                        std::string_view parameter, Needs needs) {
  const Material material = read_material(arguments, parameter, arguments.number("density"));
  if (needs == Needs::kRefraction || !material.exists()) require_refraction(arguments, parameter, material);
  return make_optical_constants(arguments, material);
}

}  // namespace psim::xray
