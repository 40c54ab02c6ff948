#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// By its ending, in either case.
bool is_mcstas_file(const std::string& path);

// Reads a McStas .instr file, or else TOML. Throws an InputError if it is missing or malformed.
Instrument read_instrument(const std::string& path);

}  // namespace psim
