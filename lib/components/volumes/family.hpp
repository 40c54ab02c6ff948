// These functions tell Union's types apart, by McStas's rules for their names.
#pragma once

#include <string_view>

#include "lib/components/component_type.hpp"

namespace psim::volumes {

// These types work only together: all built in, or all from McStas's .comp files.
inline bool is_union_type(std::string_view name) {
  return name.starts_with("Union_") || name.ends_with("_process") || name.ends_with("_surface");
}

inline bool is_master(const ComponentType& type) {
  return !type.compiled && type.name.starts_with("Union_master");
}

inline bool is_volume(const ComponentType& type) {
  return !type.compiled && type.name.starts_with("Union_") && type.role == Role::kSample && !is_master(type);
}

inline bool is_process(const ComponentType& type) {
  return !type.compiled && type.name.ends_with("_process");
}

}  // namespace psim::volumes
