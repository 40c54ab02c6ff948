#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace psim {

// Returns a unit as NeXus readers spell it: "1/angstrom" for "Angs-1", "us" for "mu-s", "1" for none. There
// is no result if any part of the text is not known as a unit.
std::optional<std::string> standard_unit(std::string_view text);

}  // namespace psim
