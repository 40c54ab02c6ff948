#pragma once

#include "kernels/guides/coating.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

struct CoatingDefaults {
  double r0, qc, alpha, m;
};

// R0, Qc, alpha, m, W and reflect.
ParameterTypes coating_parameters(const CoatingDefaults& defaults);

// With this m and alpha in place of the parameters', since walls may differ in them.
kernel::Coating<double> read_coating(const Arguments& arguments, double m, double alpha);

// The table that a parameter names: reflectivity against q. It is absent if the parameter names none.
kernel::Curve<double> read_reflectivity(const Arguments& arguments, std::string_view name);

}  // namespace psim
