#include "lib/formats/mcstas/export_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "lib/base/message_scope.hpp"
#include "lib/chain/names.hpp"
#include "lib/chain/stages.hpp"
#include "lib/formats/mcstas/reader.hpp"

namespace psim::exporter {
namespace {

// Gives values to the parameters without a default. Most divisions of 12 leave no remainder.
std::vector<Assignment> trial_values(const Instrument& instrument) {
  constexpr double kTrial = 12;
  std::vector<Assignment> values;
  for (const Parameter& parameter : instrument.parameters) {
    if (parameter.default_value) continue;
    const double value =
        std::min(std::max(kTrial, parameter.min.value_or(kTrial)), parameter.max.value_or(HUGE_VAL));
    values.push_back({parameter.name, fmt::to_string(value)});
  }
  return values;
}

// Returns whether a step succeeds. An instrument that fails, at least with these values, still converts.
template <class Step>
bool passes(const Step& step) {
  try {
    step();
    return true;
  } catch (const script::SuspiciousValueError&) {
    throw;
  } catch (const InputError&) {
    return false;
  }
}

// Returns nothing unless the name is that of a number, a string or an array.
std::optional<std::string> value_text(const std::string& name, script::Program& program) {
  try {
    const Scope::ValueOrList result = program.evaluate_or_list({name, {}}, {});
    if (const auto* value = std::get_if<script::Value>(&result)) return show(*value);
    return fmt::format("{{{}}}", fmt::join(std::get<std::vector<double>>(result), ", "));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void compare_variables(const Instrument& instrument, const Names& names, script::Program& original,
                       script::Program& copy) {
  std::map<std::string, Location> places;
  for (const std::string& name : names.by_setup().names) places[name] = {instrument.sources.at(0).path};
  for (const NamedSetting& variable : instrument.variables)
    places[variable.name] = variable.value.source.where;
  for (const auto& [name, where] : places) {
    const std::optional<std::string> value = value_text(name, original);
    const std::optional<std::string> copied = value_text(names.global(name).value_or(name), copy);
    if (!value || copied == value) continue;
    throw InputError(where,
                     fmt::format("'{}' is {}, but in an .instr file it would be {}. Declare it, and what it "
                                 "depends on, without macros or #if.",
                                 name, *value, copied.value_or("unknown")));
  }
}

}  // namespace

void check_export(const Instrument& instrument, const Names& names, const std::string& text) {
  // Scripts in McStas's dialect are copied as they are, in their order.
  if (instrument.components.empty() || (instrument.mcstas_rules && instrument.variables.empty())) return;
  const MessageScope quiet(true);
  std::vector<Assignment> values = trial_values(instrument);
  script::Program original(script_options_for(instrument));
  if (!passes([&] { define_names(instrument, values, original); })) return;

  for (Assignment& value : values) value.name = names.parameter(value.name);
  script::Program copy({.particle = instrument.particle, .mcstas_rules = true});
  try {
    define_names(parse_mcstas_instrument(text, "the .instr file"), values, copy);
  } catch (const InputError& error) {
    throw InputError(
        {instrument.sources.at(0).path},
        fmt::format("this instrument cannot be written as an .instr file that psim reads. {}", error.what()));
  }
  compare_variables(instrument, names, original, copy);

  passes([&] {
    const Stages stages(instrument, original);
    for (int i = 0; i < stages.size(); ++i) stages.compile_scripts(i);
  });
}

}  // namespace psim::exporter
