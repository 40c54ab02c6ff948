// A sample's `reflections` names its material: a reflection list, a CIF file, or one of NCrystal's materials.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/diffraction/list_check.hpp"
#include "lib/components/diffraction/unit_cell.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

template <class Reflection>
struct DiffractingMaterial {
  MaterialHeader header;
  std::vector<Reflection> reflections;  // There are none if the parameter names nothing.
  double barns_per_f2 = 1;
  double packing = 1;  // This is the density over that of the perfect crystal.
};

struct CrystalMaterial : DiffractingMaterial<LatticeReflection> {
  UnitCell cell;
};

// Both read `reflections` and `barns`. A powder also reads `format`, `nb_atoms` and `Vc`; a crystal its cell.
DiffractingMaterial<PowderLine> read_powder_material(const Arguments& arguments);
CrystalMaterial read_crystal_material(const Arguments& arguments);

// Returns the lines of a list, checked against its header. `format` is as for read_powder_list.
DiffractingMaterial<PowderLine> read_listed_powder(const Arguments& arguments,
                                                   const ListParameters& parameters, const Table& table,
                                                   std::span<const double> format);

// Objects if a line that could be prose sets one of these keys, in the header of `parameter`'s file.
void object_to_prose(const Arguments& arguments, std::string_view parameter, const Header& header,
                     std::initializer_list<std::string_view> keys);
MaterialHeader read_material_header(const Arguments& arguments, std::string_view parameter,
                                    const Header& header);

inline constexpr ParameterType kAbsorptionParameter{
    "sigma_abs", "barn", 0.0, kAny,
    "Absorption by a formula unit at 2200 m/s; 0 for the list's, negative for none"};
inline constexpr ParameterType kIncoherentParameter{
    "sigma_inc", "barn", 0.0, kAny,
    "Incoherent scattering by a formula unit; 0 for the list's, negative for none"};

// Returns the parameter's value, or the header's where that is 0. A negative value gives 0.
double parameter_or_header(const Arguments& arguments, std::string_view name, double from_header);

// Returns `delta_d_d`, or the header's where that is negative.
double read_spacing_spread(const Arguments& arguments, const MaterialHeader& header);

// A sample's parameters set these for all its lines.
struct LineSettings {
  double debye_waller;  // This serves lines that have none. A value up to 0 selects the header's.
  double width;         // This serves lines that have none.
  double strain = 0;    // With 0, each line keeps its own.
};

// Returns the lines with f2 in barn and times the Debye-Waller factor, with the strain in q, and with widths.
std::vector<PowderLine> adjusted_lines(DiffractingMaterial<PowderLine> material,
                                       const LineSettings& settings);

}  // namespace psim
