// These functions describe the catalogue for people.
#pragma once

#include <string>
#include <string_view>

#include "lib/components/component_type.hpp"

namespace psim {

// Returns a line for each type.
std::string component_list(const std::vector<const ComponentType*>& types,
                           std::vector<std::string> from_files = {});

// Returns one type's parameters, and an example.
std::string component_page(const ComponentType& type);

// Returns the list and all the pages.
std::string component_reference_markdown(const std::vector<const ComponentType*>& types);

std::string default_text(const ParameterType& parameter);
std::string_view allowed_values(Domain domain);

}  // namespace psim
