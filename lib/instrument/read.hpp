#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Reads a McStas .instr file, or else TOML. Throws an InputError if it is missing or malformed.
Instrument read_instrument(const std::string& path);

}  // namespace psim
