// This file gives values to the settings of an instrument.
#pragma once

#include <cmath>
#include <functional>
#include <string_view>
#include <vector>

#include "lib/components/arguments.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// Returns the value of an expression, and throws an InputError unless it is a finite number.
double finite_number(const script::Value& value, const script::Source& source, std::string_view key);

// Settings are evaluated in a scope. `key` names the setting in messages.
struct Scope {
  using ValueOrList = std::variant<script::Value, std::vector<double>>;

  script::Program& program;
  script::Bindings bindings;
  bool mcstas_rules = false;
  std::function<script::Value(const script::ComponentQuery&)> answer;
  // Where the instrument's own C is compiled, this has the values of its expressions.
  std::function<std::optional<ValueOrList>(const script::Source&)> evaluate_in_c{};

  // Calls a function that compiles a script, with the bindings and whatever the script asks of components.
  template <class Compile>
  auto with_bindings(const Compile& compile) const {
    for (script::Bindings all = bindings;;) {
      try {
        return compile(all);
      } catch (const script::ComponentQuery& query) {
        if (!answer) throw;
        all.push_back({query.binding(), answer(query)});
      }
    }
  }

  script::Value evaluate(const script::Source& expression, bool wants_whole_number = false) const;
  ValueOrList evaluate_or_list(const script::Source& expression) const;
  double number(const Setting& setting, std::string_view key, bool wants_whole_number = false) const;
  // A fraction is refused, or under McStas's rules rounded.
  int whole_number(const Setting& setting, std::string_view key, int least, int most,
                   double (*round)(double) = std::trunc) const;
  std::vector<double> list(const Setting& setting, std::string_view key) const;
  std::string text(const Setting& setting, std::string_view key) const;
  Vector vector(const std::array<Setting, 3>& settings, std::string_view key) const;

  // Returns a value for each parameter of the type, checked against its domain.
  std::vector<Argument> arguments(const ComponentSpec& spec, const ComponentType& type) const;
  // For a type that psim lacks, this evaluates those parameters whose form says how to read them.
  script::Bindings untyped_arguments(const ComponentSpec& spec) const;
};

}  // namespace psim
