#pragma once

#include "lib/components/volumes/declarations.hpp"

namespace psim::volumes {

// Declares the scattering of the NCrystal material that a parameter describes, as the last process so far.
// Returns the material's rate of absorption, in 1/s.
double declare_ncrystal_process(Arguments& arguments, std::string_view parameter, double fraction);

// Returns the number of the material that a parameter names: one of Union_make_material, or of NCrystal.
int material_named_by(Arguments& arguments, std::string_view parameter);

}  // namespace psim::volumes
