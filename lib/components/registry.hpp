#pragma once

#include <string>
#include <vector>

#include "lib/base/error.hpp"
#include "lib/components/component_type.hpp"

namespace psim {

const std::vector<ComponentType>& component_types();

// Null if there is none.
const ComponentType* component_type_named(std::string_view name);

// " Did you mean 'Guide'?", or nothing.
std::string nearest_type_hint(std::string_view name);

// Throws an InputError that offers the nearest name.
const ComponentType& find_component_type(const std::string& name, const Location& where);

}  // namespace psim
