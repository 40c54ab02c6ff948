#include "lib/components/diffraction/material.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/core/number.hpp"
#include "lib/components/diffraction/structure_factors.hpp"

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

// None for a list of reflections.
std::optional<ncrystal::Material> computed_material(const Arguments& arguments) {
  const std::string name = arguments.text("reflections");
  if (ncrystal::is_configuration(name)) return ncrystal::read_material(arguments, "reflections");
  if (name.ends_with(".cif") || name.ends_with(".CIF")) return read_cif_material(arguments);
  return std::nullopt;
}

template <class Reflection, class ReadRows>
DiffractingMaterial<Reflection> read_listed_material(const Arguments& arguments, const ReadRows& read_rows) {
  const std::string name = arguments.text("reflections");
  if (name.empty()) return {};
  for (const char* ending : {".pcr", ".cfl", ".shx", ".ins", ".res"}) {
    if (name.ends_with(ending)) {
      arguments.refuse("reflections", "psim does not read this format. Export the structure as a CIF file.");
    }
  }
  const auto& table = arguments.read<Table>("reflections");
  const double barns_per_f2 = read_barns_per_f2(arguments, "barns", table.header);
  const MaterialHeader header = read_material_header(arguments, "reflections", table.header);
  try {
    return {header, read_rows(table), barns_per_f2};
  } catch (const InputError& error) {
    arguments.refuse("reflections", error.what());
  }
}

bool lacks_opposites(const std::vector<LatticeReflection>& list) {
  const auto is_opposite_of_first = [&](const LatticeReflection& other) {
    return other.h == -list[0].h && other.k == -list[0].k && other.l == -list[0].l;
  };
  return list.size() > 1 && std::none_of(list.begin(), list.end(), is_opposite_of_first);
}

}  // namespace

DiffractingMaterial<PowderLine> read_powder_material(const Arguments& arguments) {
  const std::optional<ncrystal::Material> crystal = computed_material(arguments);
  if (!crystal) {
    if (arguments.list("format").size() > 9) {
      arguments.refuse(
          "format", "it has too many numbers. Give the columns of j, d, F2, DW, Dd, 1/2d, q, F and strain.");
    }
    return read_listed_material<PowderLine>(
        arguments, [&](const Table& table) { return read_powder_lines(table, arguments.list("format")); });
  }
  auto material = without_reflections<PowderLine>(*crystal);
  for (const ncrystal::Family& family : crystal->families) {
    material.reflections.push_back(
        {2 * kernel::kPi / family.spacing, static_cast<double>(family.multiplicity), family.f_squared});
  }
  return material;
}

DiffractingMaterial<LatticeReflection> read_crystal_material(const Arguments& arguments) {
  const std::optional<ncrystal::Material> crystal = computed_material(arguments);
  if (!crystal) {
    return read_listed_material<LatticeReflection>(arguments, [&](const Table& table) {
      std::vector<LatticeReflection> list = read_lattice_reflections(table);
      if (table.header.number("column_j") && lacks_opposites(list)) {
        arguments.warn(
            "the list has one row for each powder line, and only that one of its reflections scatters. "
            "List every h k l, or name a material of NCrystal's.");
      }
      return list;
    });
  }
  auto material = without_reflections<LatticeReflection>(*crystal);
  for (const ncrystal::Family& family : crystal->families) {
    if (family.hkl.empty()) {
      arguments.refuse("reflections",
                       "NCrystal has no Miller indices for this material. Use it as a powder.");
    }
    for (const auto& [h, k, l] : family.hkl) {
      material.reflections.push_back(
          {static_cast<double>(h), static_cast<double>(k), static_cast<double>(l), family.f_squared});
    }
  }
  return material;
}

void object_to_prose(const Arguments& arguments, std::string_view parameter, const Header& header,
                     std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const std::string doubt = header.doubt_about(key); !doubt.empty())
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

double read_barns_per_f2(const Arguments& arguments, std::string_view parameter, const Header& header) {
  const bool in_barns = arguments.flag(parameter);
  if (in_barns && header.mentions("[fm^2]")) {
    arguments.warn(fmt::format(
        "the list says that |F|^2 is in fm^2, so Bragg scattering is 100 times too strong. Give {} = 0.",
        parameter));
  }
  if (!in_barns && (header.mentions("^2 in [barn]") || header.mentions("[barn^0.5]"))) {
    arguments.warn(fmt::format(
        "the list says that |F|^2 is in barn, so Bragg scattering is 100 times too weak. Give {} = 1.",
        parameter));
  }
  return in_barns ? 1 : 0.01;
}

double parameter_or_header(const Arguments& arguments, std::string_view name, double from_header) {
  return std::max(arguments.flag(name) ? arguments.number(name) : from_header, 0.0);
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
