#pragma once

#include <string>
#include <vector>

namespace psim {

// Returns the keys that every [[component]] has, beside its type's parameters.
const std::vector<std::string>& component_keys();
bool is_component_key(const std::string& key);

// The key that sets a type's parameter is its name, with `_` added where that is one of component_keys.
std::string parameter_key(const std::string& parameter);

}  // namespace psim
