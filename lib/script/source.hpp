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

// Of a value that is no text.
inline double as_real(const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

// A read-only name of one component: `i`, or one of its parameters. It hides a shared name.
struct Binding {
  std::string name;
  Value value;
};
using Bindings = std::vector<Binding>;

}  // namespace psim::script
