#include "lib/instrument/component_keys.hpp"

#include <algorithm>

namespace psim {

const std::vector<std::string>& component_keys() {
  static const std::vector<std::string> keys = {
      "name",   "type",  "at",    "relative", "rotated", "rotated_relative", "repeat", "when",
      "extend", "group", "split", "jump",     "device"};
  return keys;
}

bool is_component_key(const std::string& key) { return std::ranges::count(component_keys(), key) > 0; }

std::string parameter_key(const std::string& parameter) {
  return is_component_key(parameter) ? parameter + '_' : parameter;
}

}  // namespace psim
