#pragma once

#include <string>

namespace psim {

// Returns a JSON Schema (draft 7) of the TOML instrument file, with the catalogue's types and [run]'s keys.
std::string instrument_schema();

}  // namespace psim
