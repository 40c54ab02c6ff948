#pragma once

#include <string>
#include <vector>

#include "lib/instrument/instrument.hpp"

namespace psim {

// Checks the form alone. `path` names the text in messages and in the provenance.
Instrument parse_toml_instrument(const std::string& text, const std::string& path);

// The keys that every [[component]] has, beside its type's parameters.
const std::vector<std::string>& component_keys();

// The key that sets a type's parameter: its name, with `_` added where that is one of component_keys.
std::string parameter_key(const std::string& parameter);

}  // namespace psim
