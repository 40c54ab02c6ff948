#pragma once

#include "kernels/guides/coating.hpp"
#include "lib/components/arguments.hpp"
#include "lib/data/column_names.hpp"

namespace psim {

struct CoatingDefaults {
  double r0, qc, alpha, m;
};

// R0, Qc, alpha, m and W.
ParameterTypes supermirror_parameters(const CoatingDefaults& defaults);

// Those, and reflect.
ParameterTypes coating_parameters(const CoatingDefaults& defaults);

// Objects to an R0 above 1. Each builder calls it once, however many walls share the parameter.
void check_low_angle_reflectivity(const Arguments& arguments, std::string_view name = "R0");

struct Supermirror {
  double r0, qc, alpha, m, width;
};

kernel::Coating<double> make_coating(const Arguments& arguments, Supermirror mirror);

// With this m and alpha in place of the parameters', since walls may differ in them.
kernel::Coating<double> read_coating(const Arguments& arguments, double m, double alpha);

// From mleft, mright, mtop and mbottom, and four alphas whose names begin with this prefix. A negative one
// gives way to m or alpha.
kernel::FourCoatings<double> read_four_coatings(const Arguments& arguments, const std::string& alpha_prefix);

// A wall's own m or alpha, or if that is negative the common one.
double own_or_common(const Arguments& arguments, const std::string& own, std::string_view common);

// The table that a parameter names: reflectivity against q. It is absent if the parameter names none.
kernel::Curve<double> read_reflectivity(const Arguments& arguments, std::string_view name,
                                        Column value = Column::kReflectivity,
                                        Column place = Column::kMomentumTransfer);

// For the guides that have no gravity of their own in McStas.
void note_gravity_in_guide(const Arguments& arguments);

}  // namespace psim
