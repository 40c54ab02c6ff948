// Gives values to the settings of a file.
#pragma once

#include <string_view>
#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// The value of an expression, which must be a finite number.
double finite_number(const script::Value& value, const script::Source& source, std::string_view key);

// Where settings are evaluated. `key` names the setting in messages.
struct Scope {
  script::Program& program;
  script::Bindings bindings;

  double number(const Setting& setting, std::string_view key) const;
  int whole_number(const Setting& setting, std::string_view key, int least, int most) const;
  std::string text(const Setting& setting, std::string_view key) const;
  Vector vector(const std::array<Setting, 3>& settings, std::string_view key) const;

  // A value for each parameter of the type, checked against its domain.
  std::vector<Argument> arguments(const ComponentSpec& spec, const ComponentType& type) const;
};

}  // namespace psim
