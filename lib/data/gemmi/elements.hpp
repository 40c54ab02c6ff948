// Elements are named by symbols such as "Fe". Deuterium is "D".
#pragma once

#include <string>

namespace psim {

// Returns 0 if no element has the symbol.
int atomic_number(const std::string& symbol);

// Returns the real part for the natural mixture of isotopes, in fm, or 0 if it is unknown.
double coherent_scattering_length(const std::string& symbol);

}  // namespace psim
