// The material that a sample's `reflections` names: a reflection list, or one of NCrystal's.
#pragma once

#include "lib/components/arguments.hpp"
#include "lib/data/reflections.hpp"

namespace psim {

template <class Reflection>
struct DiffractingMaterial {
  MaterialHeader header;
  std::vector<Reflection> reflections;  // none if the parameter names nothing
  double barns_per_f2 = 1;
  double packing = 1;  // the density over that of the perfect crystal
};

// These read `reflections` and `barns`, and the first `format` too.
DiffractingMaterial<PowderLine> read_powder_material(const Arguments& arguments);
DiffractingMaterial<LatticeReflection> read_crystal_material(const Arguments& arguments);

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

}  // namespace psim
