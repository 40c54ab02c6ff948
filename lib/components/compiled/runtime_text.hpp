// These functions write the C that comes before any component's.
#pragma once

#include <set>
#include <string>

#include "lib/components/compiled/unit.hpp"

namespace psim::compiled {

// Writes the constants, the ray's and the instrument's structs, and psim's library. `names` are those of the
// code that follows, and `share` is that code's part at the top level, which may bring its own libraries.
std::string runtime_text(const Unit& unit, const std::set<std::string>& names, const Code& share);

}  // namespace psim::compiled
