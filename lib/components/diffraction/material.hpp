// The material that a sample's `reflections` names: a reflection list, or one of NCrystal's.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/components/diffraction/list_check.hpp"
#include "lib/components/diffraction/unit_cell.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

template <class Reflection>
struct DiffractingMaterial {
  MaterialHeader header;
  std::vector<Reflection> reflections;  // none if the parameter names nothing
  double barns_per_f2 = 1;
  double packing = 1;  // the density over that of the perfect crystal
};

struct CrystalMaterial : DiffractingMaterial<LatticeReflection> {
  UnitCell cell;
};

// These read `reflections` and `barns`. The first also reads `format`, `nb_atoms` and `Vc`, and the second
// the cell.
DiffractingMaterial<PowderLine> read_powder_material(const Arguments& arguments);
CrystalMaterial read_crystal_material(const Arguments& arguments);

// The lines of a list, checked against its header. `format` is as for read_powder_list.
DiffractingMaterial<PowderLine> read_listed_powder(const Arguments& arguments,
                                                   const ListParameters& parameters, const Table& table,
                                                   std::span<const double> format);

// Objects where what could be prose sets one of these keys, in the header of the file that `parameter` names.
void object_to_prose(const Arguments& arguments, std::string_view parameter, const Header& header,
                     std::initializer_list<std::string_view> keys);
MaterialHeader read_material_header(const Arguments& arguments, std::string_view parameter,
                                    const Header& header);

inline constexpr ParameterType kAbsorptionParameter{
    "sigma_abs", "barn", 0.0, Domain::kAny,
    "Absorption by a formula unit at 2200 m/s; 0 for the list's, negative for none"};
inline constexpr ParameterType kIncoherentParameter{
    "sigma_inc", "barn", 0.0, Domain::kAny,
    "Incoherent scattering by a formula unit; 0 for the list's, negative for none"};

// The parameter's value, or the header's where that is 0. A negative one switches it off.
double parameter_or_header(const Arguments& arguments, std::string_view name, double from_header);

// `delta_d_d`, or the header's where that is negative.
double read_spacing_spread(const Arguments& arguments, const MaterialHeader& header);

// What a sample's parameters say of all its lines.
struct LineSettings {
  double debye_waller;  // of lines that have none; up to 0 for the header's
  double width;         // of lines that have none
  double strain = 0;    // 0 for each line's own
};

// Their f2 is in barn and has the Debye-Waller factor, their q has the strain, and each has a width.
std::vector<PowderLine> adjusted_lines(DiffractingMaterial<PowderLine> material,
                                       const LineSettings& settings);

}  // namespace psim
