#pragma once

#include <string>

namespace psim::nexus {

// The spelling that NeXus readers know: "angstrom" for McStas's "AA", and "1" for no unit.
std::string nexus_unit(const std::string& unit);

}  // namespace psim::nexus
