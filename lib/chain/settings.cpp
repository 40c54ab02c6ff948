#include "lib/chain/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/old_names.hpp"
#include "lib/instrument/component_keys.hpp"

namespace psim {
namespace {

// Returns `key = -0.1`, or `key = "a - b", which is -0.1`.
std::string quote_setting(const Setting& setting, std::string_view key, double value) {
  if (setting.form == Setting::Form::kNumber) return fmt::format("{} = {}", key, value);
  return fmt::format("{} = \"{}\", which is {}", key, setting.source.text, value);
}

// Says what the value should have been, or returns null if it is in the domain.
const char* unmet_demand(Domain domain, double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) <= std::numeric_limits<int>::max();
  switch (domain) {
    case Domain::kNonNegative: return value >= 0 ? nullptr : "a value that is not negative";
    case Domain::kPositive: return value > 0 ? nullptr : "a value above 0";
    case Domain::kFraction: return value >= 0 && value <= 1 ? nullptr : "a value from 0 to 1";
    case Domain::kInteger: return whole ? nullptr : "a whole number";
    case Domain::kCount: return whole && value >= 1 ? nullptr : "a whole number from 1 to 2^31";
    default: return nullptr;
  }
}

script::Value evaluate_argument(const Scope& scope, const Setting& setting, const ParameterType& parameter) {
  if (takes_text(parameter.domain)) return scope.text(setting, parameter.name);
  if ((parameter.domain == Domain::kExtended || parameter.domain == Domain::kRadius) &&
      (setting.form == Setting::Form::kExpression || setting.form == Setting::Form::kQuoted)) {
    const script::Value value = scope.evaluate(setting.source);
    const auto* number = std::get_if<double>(&value);
    if (number != nullptr && parameter.domain == Domain::kExtended) return *number;
    return number != nullptr && std::isinf(*number) ? 0
                                                    : finite_number(value, setting.source, parameter.name);
  }
  double value = scope.number(setting, parameter.name, takes_whole_number(parameter.domain));
  if (scope.mcstas_rules && takes_whole_number(parameter.domain)) value = std::trunc(value);
  if (const char* demand = unmet_demand(parameter.domain, value)) {
    throw InputError(setting.source.where,
                     fmt::format("{}: give {}.", quote_setting(setting, parameter.name, value), demand));
  }
  return value;
}

bool has_number(const ParameterType& parameter) {
  const auto* usual = std::get_if<double>(&parameter.default_value);
  return usual != nullptr && *usual != 0;
}

Argument given_argument(const Scope& scope, const Setting& setting, const ParameterType& parameter) {
  Argument argument{.given = true, .where = setting.source.where};
  argument.computed = setting.form != Setting::Form::kNumber &&
                      !(setting.form == Setting::Form::kQuoted && takes_text(parameter.domain));
  const bool is_untyped = parameter.domain == Domain::kUntyped;
  if (parameter.domain == Domain::kList || (is_untyped && setting.form == Setting::Form::kList)) {
    argument.list = scope.list(setting, parameter.name);
  } else if (is_untyped && setting.form == Setting::Form::kExpression) {
    argument.value = scope.evaluate(setting.source);
  } else if (is_untyped && setting.form == Setting::Form::kQuoted &&
             (scope.mcstas_rules || !has_number(parameter))) {
    argument.value = setting.source.text;
  } else {
    argument.value = evaluate_argument(scope, setting, parameter);
  }
  return argument;
}

void refuse_list(const Setting& setting, std::string_view key) {
  if (setting.form != Setting::Form::kList) return;
  throw InputError(setting.source.where, fmt::format("{} is a list: give one value.", key));
}

Argument default_argument(const Scope& scope, const ComponentSpec& spec, const ParameterType& parameter) {
  if (scope.mcstas_rules && parameter.mcstas_default)
    return {.value = *parameter.mcstas_default, .given = true, .where = spec.where};
  if (std::holds_alternative<Required>(parameter.default_value)) {
    throw InputError(spec.where, fmt::format("{} needs the parameter '{}' ({}, in {}). Add it.", spec.type,
                                             parameter.name, parameter.doc, parameter.unit));
  }
  Argument argument{.where = spec.where};
  if (const auto* number = std::get_if<double>(&parameter.default_value)) argument.value = *number;
  if (const auto* text = std::get_if<std::string_view>(&parameter.default_value)) {
    const Setting quoted{.form = Setting::Form::kQuoted, .source = {std::string(*text), spec.where}};
    argument.value = evaluate_argument(scope, quoted, parameter);
  }
  return argument;
}

[[noreturn]] void refuse_unknown(const NamedSetting& unknown, const ComponentType& type) {
  if (const std::string successor = successor_of(unknown.name, type); !successor.empty()) {
    throw InputError(
        unknown.value.source.where,
        fmt::format(
            "{0} has no parameter '{1}': that is from an older McStas, and '{2}' has taken its place. "
            "`psim components {0}` gives its meaning and unit, which may differ.",
            type.name, unknown.name, successor));
  }
  std::vector<std::string> known = component_keys();
  for (const ParameterType& parameter : type.parameters) known.emplace_back(parameter.name);
  throw InputError(unknown.value.source.where,
                   fmt::format("{0} has no parameter '{1}'; `psim components {0}` lists them.{2}", type.name,
                               unknown.name, did_you_mean(unknown.name, known)));
}

}  // namespace

double finite_number(const script::Value& value, const script::Source& source, std::string_view key) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && std::isfinite(*number)) return *number;
  const std::string found = number != nullptr && std::isnan(*number) ? "not a number (NaN)" : show(value);
  throw InputError(source.where,
                   fmt::format("{} = \"{}\", which is {}: give a finite number.", key, source.text, found));
}

script::Value Scope::evaluate(const script::Source& expression, bool wants_whole_number) const {
  if (const auto in_c = evaluate_in_c ? evaluate_in_c(expression) : std::nullopt) {
    if (const auto* value = std::get_if<script::Value>(&*in_c)) return *value;
    throw InputError(expression.where, "a number or a string is needed here, not an array");
  }
  return with_bindings(
      [&](const script::Bindings& all) { return program.evaluate(expression, all, wants_whole_number); });
}

Scope::ValueOrList Scope::evaluate_or_list(const script::Source& expression) const {
  if (const auto in_c = evaluate_in_c ? evaluate_in_c(expression) : std::nullopt) return *in_c;
  return with_bindings(
      [&](const script::Bindings& all) { return program.evaluate_or_list(expression, all); });
}

std::vector<double> Scope::list(const Setting& setting, std::string_view key) const {
  std::vector<double> numbers;
  for (const Setting& element : setting.elements) numbers.push_back(number(element, key));
  if (setting.form == Setting::Form::kList) return numbers;
  const ValueOrList result = setting.form == Setting::Form::kNumber ? script::Value(setting.number)
                                                                    : evaluate_or_list(setting.source);
  if (const auto* array = std::get_if<std::vector<double>>(&result)) {
    for (const double element : *array) numbers.push_back(finite_number(element, setting.source, key));
  } else if (const double value = finite_number(std::get<script::Value>(result), setting.source, key);
             value != 0) {
    throw InputError(setting.source.where, fmt::format("{}: give a list of numbers, or an array.",
                                                       quote_setting(setting, key, value)));
  }
  return numbers;
}

double Scope::number(const Setting& setting, std::string_view key, bool wants_whole_number) const {
  refuse_list(setting, key);
  if (setting.form == Setting::Form::kNumber) return setting.number;
  return finite_number(evaluate(setting.source, wants_whole_number), setting.source, key);
}

int Scope::whole_number(const Setting& setting, std::string_view key, int least, int most,
                        double (*round)(double)) const {
  const double value = mcstas_rules ? round(number(setting, key)) : number(setting, key, true);
  if (value != std::trunc(value) || value < least || value > most) {
    throw InputError(setting.source.where, fmt::format("{}: give a whole number from {} to {}.",
                                                       quote_setting(setting, key, value), least, most));
  }
  return static_cast<int>(value);
}

std::string Scope::text(const Setting& setting, std::string_view key) const {
  refuse_list(setting, key);
  if (setting.form == Setting::Form::kQuoted) return setting.source.text;
  const script::Value value =
      setting.form == Setting::Form::kNumber ? setting.number : evaluate(setting.source);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  const double number = finite_number(value, setting.source, key);
  if (number == 0) return "";  // McStas writes 0 for a null pointer.
  throw InputError(setting.source.where,
                   fmt::format("{}: give a string.", quote_setting(setting, key, number)));
}

Vector Scope::vector(const std::array<Setting, 3>& settings, std::string_view key) const {
  return {number(settings[0], key), number(settings[1], key), number(settings[2], key)};
}

std::vector<Argument> Scope::arguments(const ComponentSpec& spec, const ComponentType& type) const {
  std::vector<Argument> arguments(type.parameters.size());
  for (const NamedSetting& given : spec.parameters) {
    const auto parameter = std::ranges::find(type.parameters, given.name, &ParameterType::name);
    if (parameter == type.parameters.end()) refuse_unknown(given, type);
    if (given.value.source.text == "UNSET" && std::holds_alternative<Unset>(parameter->default_value))
      continue;
    arguments[parameter - type.parameters.begin()] = given_argument(*this, given.value, *parameter);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].given) arguments[i] = default_argument(*this, spec, type.parameters[i]);
  }
  return arguments;
}

script::Bindings Scope::untyped_arguments(const ComponentSpec& spec) const {
  script::Bindings values;
  for (const auto& [name, setting] : spec.parameters) {
    if (setting.form == Setting::Form::kNumber) values.push_back({name, setting.number});
    if (setting.form == Setting::Form::kList) list(setting, name);
    if (setting.form != Setting::Form::kExpression) continue;
    const ValueOrList result = evaluate_or_list(setting.source);
    if (const auto* value = std::get_if<script::Value>(&result)) values.push_back({name, *value});
  }
  return values;
}

}  // namespace psim
