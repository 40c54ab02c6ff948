// Turns an isotropic material of NCrystal's into tables, from which both backends draw its scattering.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/materials/isotropic_material.hpp"

namespace psim {
class Arguments;
}

namespace psim::ncrystal {

// Adds the tables of a configuration, such as "Al_sg225.ncmat;temp=20K", to the pools. A refusal names the
// parameter. Returns nothing if the material is oriented, or if the tables cannot reproduce NCrystal's
// cross-sections for it.
std::optional<kernel::IsotropicMaterial<double>> tabulate_material(Arguments& arguments,
                                                                   std::string_view parameter,
                                                                   const std::string& cfg);

}  // namespace psim::ncrystal
