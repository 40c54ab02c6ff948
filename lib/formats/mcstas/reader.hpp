#pragma once

#include <string>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Checks the form alone. `path` names the text in messages, and included files are sought beside it.
Instrument parse_mcstas_instrument(const std::string& text, const std::string& path);

}  // namespace psim
