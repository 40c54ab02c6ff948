// A mirror's `coating` is a material, or a table of reflectivities.
#pragma once

#include "kernels/xray/reflectivity.hpp"
#include "lib/components/arguments.hpp"

namespace psim::xray {

// Returns coating, density and R0, with these defaults.
ParameterTypes coating_parameters(std::string_view coating, double reflectivity);

// R0 counts only without a coating. The columns of a table against q may stand for these energies.
kernel::XrayCoating<double> read_coating(const Arguments& arguments,
                                         const std::vector<double>& energies = {});

}  // namespace psim::xray
