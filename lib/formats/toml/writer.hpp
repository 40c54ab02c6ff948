#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Returns the text of an instrument file that means the same, with its parameters and expressions.
std::string write_toml_instrument(const Instrument& instrument);

}  // namespace psim
