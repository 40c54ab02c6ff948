#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/error.hpp"

namespace psim::script {

// A Source is an expression or script, with the place of its first character in the user's file.
struct Source {
  std::string text;
  Location where;
};

// The script language cannot take a text, which a C compiler perhaps can.
struct UnsupportedError : InputError {
  using InputError::InputError;
};

// Values pass between an instrument and its scripts.
using Value = std::variant<double, std::int64_t, std::string>;

// The value must not be a string.
inline double as_real(const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

// A Binding is a read-only name of one component: `i`, or one of its parameters. It hides a shared name.
struct Binding {
  std::string name;
  Value value;
};
using Bindings = std::vector<Binding>;

}  // namespace psim::script
