#pragma once

#include <string>
#include <vector>

#include "lib/base/error.hpp"
#include "lib/components/component_type.hpp"

namespace psim {

const std::vector<ComponentType>& component_types();

// Throws an InputError that offers the nearest name.
const ComponentType& find_component_type(const std::string& name, const Location& where);

}  // namespace psim
