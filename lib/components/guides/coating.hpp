#pragma once

#include "kernels/guides/coating.hpp"
#include "lib/components/arguments.hpp"
#include "lib/data/column_names.hpp"

namespace psim {

struct CoatingDefaults {
  double r0, qc, alpha, m;
};

// Returns R0, Qc, alpha, m and W.
ParameterTypes supermirror_parameters(const CoatingDefaults& defaults);

// Returns the supermirror's parameters and `reflect`.
ParameterTypes coating_parameters(const CoatingDefaults& defaults);

// Objects to an R0 above 1. Each builder calls it once, however many walls share the parameter.
void check_low_angle_reflectivity(const Arguments& arguments, std::string_view name = "R0");

struct Supermirror {
  double r0, qc, alpha, m, width;
};

kernel::Coating<double> make_coating(const Arguments& arguments, Supermirror mirror);

kernel::Coating<double> read_coating(const Arguments& arguments);
// The given m and alpha replace the parameters, since walls may differ in them.
kernel::Coating<double> read_coating(const Arguments& arguments, double m, double alpha);

// Reads mleft, mright, mtop and mbottom, and four alphas whose names begin with this prefix. A negative value
// gives way to m or alpha.
kernel::FourCoatings<double> read_four_coatings(const Arguments& arguments, const std::string& alpha_prefix);

// Returns a wall's own m or alpha, or if that is negative the common one.
double own_or_common(const Arguments& arguments, const std::string& own, std::string_view common);

// Returns the table of reflectivity against q that a parameter names, or an empty curve if it names none.
kernel::Curve<double> read_reflectivity(const Arguments& arguments, std::string_view name,
                                        Column value = Column::kReflectivity,
                                        Column place = Column::kMomentumTransfer);

// The guides that have no gravity of their own in McStas call this.
void note_gravity_in_guide(const Arguments& arguments);

}  // namespace psim
