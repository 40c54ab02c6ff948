#pragma once

#include <string>

namespace psim {

// A JSON Schema (draft 7) of the TOML instrument file, with the registry's types and the options of [run].
std::string instrument_schema();

}  // namespace psim
