// Some types for X-rays are their twins for neutrons, with a few parameters changed.
#pragma once

#include <algorithm>

#include "lib/components/catalogue.hpp"

namespace psim::xray {

// Returns the neutron type without the parameters in `dropped`. Those in `own` replace or join its others.
inline ComponentType twin_of(std::string_view name, const ParameterTypes& own,
                             std::initializer_list<std::string_view> dropped = {}) {
  ComponentType type = Catalogue::built_in().at(name);
  std::erase_if(type.parameters, [&](const ParameterType& parameter) {
    return std::ranges::count(dropped, parameter.name) > 0;
  });
  for (const ParameterType& parameter : own) {
    const auto known = std::ranges::find(type.parameters, parameter.name, &ParameterType::name);
    if (known == type.parameters.end()) {
      type.parameters.push_back(parameter);
    } else {
      *known = parameter;
    }
  }
  return type;
}

}  // namespace psim::xray
