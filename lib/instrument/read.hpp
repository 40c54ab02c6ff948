#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Reads an instrument file. Throws an InputError if it is missing or malformed.
Instrument read_instrument(const std::string& path);

}  // namespace psim
