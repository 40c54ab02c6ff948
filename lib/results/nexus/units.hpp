#pragma once

#include <string>

namespace psim::nexus {

// Returns the spelling that NeXus readers know, or else the user's own.
std::string nexus_unit(const std::string& unit);

}  // namespace psim::nexus
