#include "lib/components/diffraction/material.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/number.hpp"
#include "lib/components/diffraction/cif_material.hpp"
#include "lib/components/diffraction/expansion.hpp"

namespace psim {
namespace {

template <class Reflection>
DiffractingMaterial<Reflection> without_reflections(const ncrystal::Material& crystal) {
  DiffractingMaterial<Reflection> material;
  material.header.cell_volume = crystal.cell_volume;
  material.header.formula_units = crystal.atoms;
  material.header.absorption = crystal.sigma_abs;
  material.header.incoherent = crystal.sigma_inc;
  material.header.cell_lengths = crystal.lengths;
  material.header.cell_angles = crystal.angles;
  material.packing = crystal.number_density * crystal.cell_volume / crystal.atoms;
  return material;
}

// Returns nothing if `reflections` names a list.
std::optional<ncrystal::Material> computed_material(const Arguments& arguments) {
  const std::string name = arguments.text("reflections");
  if (ncrystal::is_configuration(name) && arguments.has_photons())
    arguments.refuse("reflections", "NCrystal's materials are for neutrons. Give a CIF file.");
  if (ncrystal::is_configuration(name)) return ncrystal::read_material(arguments, "reflections");
  if (is_cif(name)) return read_cif_material(arguments);
  return std::nullopt;
}

constexpr ListParameters kReflectionsParameters{"reflections", "barns"};

const Table& read_list_table(const Arguments& arguments) {
  for (const char* ending : {".pcr", ".cfl", ".shx", ".ins", ".res"}) {
    if (arguments.text("reflections").ends_with(ending)) {
      arguments.refuse("reflections", "psim does not read this format. Export the structure as a CIF file.");
    }
  }
  return arguments.read<Table>("reflections");
}

template <class ReadRows>
auto rows_of_list(const Arguments& arguments, std::string_view parameter, const ReadRows& read_rows) {
  try {
    return read_rows();
  } catch (const InputError& error) {
    arguments.refuse(parameter, error.what());
  }
}

std::vector<PowderLine> lines_of(const ncrystal::Material& crystal) {
  std::vector<PowderLine> lines;
  lines.reserve(crystal.families.size());
  for (const ncrystal::Family& family : crystal.families)
    lines.push_back(
        {2 * kernel::kPi / family.spacing, static_cast<double>(family.multiplicity), family.f_squared});
  return lines;
}

std::vector<LatticeReflection> members_of(const Arguments& arguments, const ncrystal::Material& crystal) {
  std::vector<LatticeReflection> reflections;
  for (const ncrystal::Family& family : crystal.families) {
    if (family.hkl.empty()) {
      arguments.refuse("reflections",
                       "NCrystal has no Miller indices for this material. Use it as a powder.");
    }
    for (const auto& [h, k, l] : family.hkl) {
      reflections.push_back(
          {static_cast<double>(h), static_cast<double>(k), static_cast<double>(l), family.f_squared});
    }
  }
  return reflections;
}

// Returns "" unless many rows have another d-spacing than their indices have in the header's cell.
std::string fault_in_spacings(const std::vector<LatticeReflection>& rows, const CellVectors& reciprocal) {
  const auto misfits = [&](const LatticeReflection& row) {
    return row.spacing > 0 &&
           std::abs(row.spacing * wavenumber_of(row, reciprocal) / (2 * kernel::kPi) - 1) > 0.05;
  };
  if (4 * std::ranges::count_if(rows, misfits) <= std::ssize(rows)) return "";
  const LatticeReflection& row = *std::ranges::find_if(rows, misfits);
  return fmt::format("({} {} {}) has d = {} angstrom, but {:.4g} in the cell of its lattice_ keys", row.h,
                     row.k, row.l, row.spacing, 2 * kernel::kPi / wavenumber_of(row, reciprocal));
}

// A header may name the cell's edges in another order than the rows count them. Returns whether one order
// suits it.
bool reorder_indices(std::vector<LatticeReflection>& rows, const CellVectors& reciprocal) {
  for (std::array<std::size_t, 3> order{0, 1, 2}; std::next_permutation(order.begin(), order.end());) {
    std::vector<LatticeReflection> reordered = rows;
    for (LatticeReflection& row : reordered) {
      const std::array hkl{row.h, row.k, row.l};
      row = {hkl.at(order[0]), hkl.at(order[1]), hkl.at(order[2]), row.f2, row.multiplicity, row.spacing};
    }
    if (!fault_in_spacings(reordered, reciprocal).empty()) continue;
    rows = std::move(reordered);
    return true;
  }
  return false;
}

bool needs_listed_cross_sections(const Arguments& arguments) {
  return !arguments.has_photons() && (!arguments.flag("sigma_abs") || !arguments.flag("sigma_inc"));
}

CrystalMaterial read_listed_crystal(const Arguments& arguments) {
  const Table& table = read_list_table(arguments);
  CrystalMaterial material;
  MaterialHeader& header = material.header = read_material_header(arguments, "reflections", table.header);
  std::vector<LatticeReflection> rows =
      rows_of_list(arguments, "reflections", [&] { return read_lattice_reflections(table); });
  material.cell = read_unit_cell(arguments, header);
  std::string fault = material.cell.is_from_material ? fault_in_spacings(rows, material.cell.reciprocal) : "";
  if (!fault.empty() && reorder_indices(rows, material.cell.reciprocal)) {
    report_corrected_list(arguments, "reflections", fault,
                          "psim takes h, k and l in the order that suits that cell");
    fault.clear();
  }
  const std::size_t listed = rows.size();
  if (auto all = with_all_reflections(std::move(rows), material.cell.reciprocal)) {
    material.reflections = std::move(*all);
  } else if (fault.empty()) {
    fault =
        "it has one row for each powder line, and their multiplicities do not show the crystal's symmetry";
  }
  std::vector<PowderLine> lines;
  lines.reserve(material.reflections.size());
  for (const LatticeReflection& reflection : material.reflections)
    lines.push_back({wavenumber_of(reflection, material.cell.reciprocal), 1, reflection.f2});
  const double volume = volume_of(material.cell.direct);
  const CheckedList checked = check_list(arguments, kReflectionsParameters, header, lines, volume, fault);
  material.barns_per_f2 = checked.barns_per_f2;
  if (checked.replacement) {
    material.reflections = members_of(arguments, *checked.replacement);
    header.cell_lengths = checked.replacement->lengths;
    header.cell_angles = checked.replacement->angles;
    if (material.cell.is_from_material) material.cell = read_unit_cell(arguments, header);
  } else if (material.reflections.size() > listed) {
    arguments.note_correction("the reflections for which a list's rows stand");
    arguments.correct_mcstas("whose Single_crystal lacks the equivalent reflections that a list leaves out");
  }
  if (needs_listed_cross_sections(arguments)) count_formula_units(arguments, header, volume);
  return material;
}

}  // namespace

DiffractingMaterial<PowderLine> read_listed_powder(const Arguments& arguments,
                                                   const ListParameters& parameters, const Table& table,
                                                   std::span<const double> format) {
  const MaterialHeader header = read_material_header(arguments, parameters.file, table.header);
  PowderList list = rows_of_list(arguments, parameters.file, [&] { return read_powder_list(table, format); });
  double volume = header.cell_volume;
  if (volume <= 0 && header.formula_units > 0 && header.density > 0)
    volume = header.formula_units * volume_of_formula_unit(header.density, header.molar_mass);
  const CheckedList checked = check_list(arguments, parameters, header, list.lines, volume);
  if (checked.replacement) return {header, lines_of(*checked.replacement)};
  if (list.has_gaps) arguments.note_correction("the reflections for which a list's rows stand");
  if (list.is_irregular) {
    arguments.correct_mcstas(
        "which counts the rows of a crystal's list j times in a powder, from its first extinct, uneven or "
        "incomplete family on");
  }
  return {header, std::move(list.lines), checked.barns_per_f2};
}

DiffractingMaterial<PowderLine> read_powder_material(const Arguments& arguments) {
  if (const std::optional<ncrystal::Material> crystal = computed_material(arguments)) {
    auto material = without_reflections<PowderLine>(*crystal);
    material.reflections = lines_of(*crystal);
    return material;
  }
  if (arguments.list("format").size() > 9) {
    arguments.refuse("format",
                     "it has too many numbers. Give the columns of j, d, F2, DW, Dd, 1/2d, q, F and strain.");
  }
  if (arguments.text("reflections").empty()) return {};
  auto material = read_listed_powder(arguments, kReflectionsParameters, read_list_table(arguments),
                                     arguments.list("format"));
  if (arguments.number("nb_atoms") <= 1 && needs_listed_cross_sections(arguments))
    count_formula_units(arguments, material.header, arguments.number("Vc"));
  return material;
}

CrystalMaterial read_crystal_material(const Arguments& arguments) {
  CrystalMaterial material;
  if (const std::optional<ncrystal::Material> crystal = computed_material(arguments)) {
    material = {without_reflections<LatticeReflection>(*crystal)};
    material.reflections = members_of(arguments, *crystal);
  } else if (!arguments.text("reflections").empty()) {
    return read_listed_crystal(arguments);
  }
  material.cell = read_unit_cell(arguments, material.header);
  return material;
}

void object_to_prose(const Arguments& arguments, std::string_view parameter, const Header& header,
                     std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const std::string doubt = header.warning_for(key); !doubt.empty())
      arguments.object_to(parameter, doubt);
  }
}

MaterialHeader read_material_header(const Arguments& arguments, std::string_view parameter,
                                    const Header& header) {
  MaterialHeader material;
  try {
    material = MaterialHeader(header);
  } catch (const InputError& error) {
    arguments.refuse(parameter, error.what());
  }
  // The other keys have an underscore, which no prose has.
  object_to_prose(arguments, parameter, header, {"Vc", "multiplicity", "density", "weight", "DW"});
  return material;
}

double parameter_or_header(const Arguments& arguments, std::string_view name, double from_header) {
  return std::max(arguments.number_or(name, from_header), 0.0);
}

double read_spacing_spread(const Arguments& arguments, const MaterialHeader& header) {
  const double given = arguments.number("delta_d_d");
  return given >= 0 ? given : std::max(header.line_width, 0.0);
}

std::vector<PowderLine> adjusted_lines(DiffractingMaterial<PowderLine> material,
                                       const LineSettings& settings) {
  double debye_waller = settings.debye_waller > 0 ? settings.debye_waller : material.header.debye_waller;
  if (debye_waller <= 0) debye_waller = 1;
  for (PowderLine& line : material.reflections) {
    line.f2 *= material.barns_per_f2 * (line.debye_waller < 0 ? debye_waller : line.debye_waller);
    line.q *= 1 - (settings.strain != 0 ? settings.strain : line.strain);
    if (line.width < 0) line.width = settings.width;
  }
  return std::move(material.reflections);
}

}  // namespace psim
