#pragma once

#include <string>

#include "lib/components/component_type.hpp"

namespace psim {

// Returns the parameter of the type that has taken the place of one from an older McStas, or "".
std::string successor_of(std::string_view old_name, const ComponentType& type);

}  // namespace psim
