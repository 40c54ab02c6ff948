// The chemical elements, by symbols such as "Fe". Deuterium is "D".
#pragma once

#include <string>

namespace psim {

// 0 if the symbol is no element's.
int atomic_number(const std::string& symbol);

// The real part for the natural isotopes, in fm; 0 if it is unknown.
double coherent_scattering_length(const std::string& symbol);

}  // namespace psim
