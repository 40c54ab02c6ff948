#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Judges by the file's ending, in any letter case.
bool is_mcstas_file(const std::string& path);

// Reads a McStas .instr file, or else TOML. Throws an InputError if the file is missing or malformed.
Instrument read_instrument(const std::string& path);

}  // namespace psim
