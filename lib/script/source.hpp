#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/error.hpp"

namespace psim::script {

// An expression or script, and where its first character stands in the user's file.
struct Source {
  std::string text;
  Location where;
};

// What passes between an instrument and its scripts: a double, an int or a string.
using Value = std::variant<double, std::int64_t, std::string>;

// A read-only name of one component: `i`, or one of its parameters. It hides a shared name.
struct Binding {
  std::string name;
  Value value;
};
using Bindings = std::vector<Binding>;

}  // namespace psim::script
