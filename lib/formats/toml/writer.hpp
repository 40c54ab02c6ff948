#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// The text of an instrument file that means the same, with its parameters and expressions.
std::string write_toml_instrument(const Instrument& instrument);

}  // namespace psim
