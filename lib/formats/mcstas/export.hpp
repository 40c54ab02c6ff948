#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Returns the text of an .instr file for McStas 3.7, with the instrument's parameters and expressions. What
// McStas cannot say gets a warning, a comment in the file, and the nearest equivalent.
std::string export_mcstas(const Instrument& original);

}  // namespace psim
