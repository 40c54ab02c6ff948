#include "lib/chain/names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "lib/base/lookalikes.hpp"
#include "lib/chain/settings.hpp"

namespace psim {
namespace {

void check_limits(const Parameter& parameter, const script::Value& value) {
  if (parameter.type == Parameter::Type::kString) return;
  const double number = script::as_real(value);
  const auto refuse = [&](std::string_view bound, double limit) {
    throw InputError(parameter.where,
                     fmt::format("{} = {}: give a value of {} {}.", parameter.name, number, bound, limit));
  };
  if (parameter.min && number < *parameter.min) refuse("at least", *parameter.min);
  if (parameter.max && number > *parameter.max) refuse("at most", *parameter.max);
}

// This defines variables on demand, each after those that it mentions.
class Variables {
 public:
  Variables(const std::vector<NamedSetting>& variables, const DefinitionSteps& steps) : steps_(steps) {
    for (const NamedSetting& variable : variables) waiting_.emplace(variable.name, &variable);
  }

  // Unless `insist` is set, a variable that mentions an unknown name is left for later: `setup` may declare
  // it. Returns whether the name is now known.
  bool define(const std::string& name, bool insist) {
    const auto found = waiting_.find(name);
    if (found == waiting_.end()) return steps_.knows(name);
    const Setting& setting = found->second->value;
    if (!insist && put_off_.contains(name)) return false;
    if (setting.form != Setting::Form::kNumber && !define_mentioned(name, setting.source, insist)) {
      put_off_.insert(name);
      return false;
    }
    steps_.define(*found->second);
    waiting_.erase(found);
    return true;
  }

  // Call this once a setup has declared more names.
  void try_again() { put_off_.clear(); }

 private:
  static constexpr std::size_t kMaxDepth = 1000;

  bool define_mentioned(const std::string& name, const script::Source& source, bool insist) {
    if (const auto first = std::ranges::find(path_, name); first != path_.end()) {
      throw InputError(
          source.where,
          fmt::format("the variables form a cycle: {} -> {}. Give one of them a value of its own.",
                      fmt::join(first, path_.end(), " -> "), name));
    }
    if (path_.size() == kMaxDepth) {
      throw InputError(source.where,
                       fmt::format("'{}' ends a line of {} variables that each need a later one. "
                                   "Write them in the order of use.",
                                   name, kMaxDepth));
    }
    path_.push_back(name);
    const bool ready = std::ranges::all_of(
        script::names_in(source), [&](const std::string& other) { return define(other, insist) || insist; });
    path_.pop_back();
    return ready;
  }

  const DefinitionSteps& steps_;
  std::map<std::string, const NamedSetting*> waiting_;
  std::set<std::string> put_off_;
  std::vector<std::string> path_;
};

// Every number is a double, so that n = "3" and then "n / 2" give 1.5.
script::Value variable_value(const NamedSetting& variable, script::Program& program) {
  const Setting& setting = variable.value;
  if (setting.form == Setting::Form::kNumber) return setting.number;
  script::Value value = program.evaluate(setting.source);
  if (std::holds_alternative<std::string>(value)) return value;
  return finite_number(value, setting.source, variable.name);
}

}  // namespace

const Parameter& assigned_parameter(const Instrument& instrument, const Assignment& assignment) {
  std::vector<std::string> names;
  for (const Parameter& parameter : instrument.parameters) {
    if (parameter.name == assignment.name) return parameter;
    names.push_back(parameter.name);
  }
  const std::string known = names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
  throw InputError(
      {instrument.sources.at(0).path},
      fmt::format("{0}={1}: the instrument has no parameter '{0}'. It has {2}.{3}", assignment.name,
                  assignment.value, known, did_you_mean(assignment.name, names)));
}

script::Value parse_assignment(const Parameter& parameter, const std::string& text) {
  if (parameter.type == Parameter::Type::kString) return text;
  const char* end = text.data() + text.size();
  double number = 0;
  const auto parsed =
      std::from_chars(text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(number)) {
    throw InputError(parameter.where,
                     fmt::format("{}={}: this parameter takes a finite number, such as 2.5 or 1e-3.{}",
                                 parameter.name, text, lookalike_hint(text)));
  }
  if (parameter.type == Parameter::Type::kDouble) return number;
  if (number != std::trunc(number) || std::abs(number) > std::numeric_limits<int>::max()) {
    throw InputError(parameter.where, fmt::format("{}={}: this parameter takes a whole number below 2^31.",
                                                  parameter.name, text));
  }
  return static_cast<std::int64_t>(number);
}

std::vector<ResolvedParameter> resolve_parameters(const Instrument& instrument,
                                                  const std::vector<Assignment>& assignments) {
  std::map<std::string, std::string> assigned;
  for (const auto& [name, value] : assignments) {
    assigned_parameter(instrument, {name, value});
    if (!assigned.emplace(name, value).second)
      throw InputError(fmt::format("the parameter '{}' is given twice. Keep one value.", name));
  }
  std::vector<ResolvedParameter> resolved;
  for (const Parameter& parameter : instrument.parameters) {
    const auto given = assigned.find(parameter.name);
    if (given == assigned.end() && !parameter.default_value) {
      throw InputError(
          parameter.where,
          fmt::format("the parameter '{0}' has no default. Give it as {0}=VALUE.", parameter.name));
    }
    const script::Value value =
        given == assigned.end() ? *parameter.default_value : parse_assignment(parameter, given->second);
    check_limits(parameter, value);
    resolved.push_back({parameter.name, parameter.unit, value});
  }
  return resolved;
}

void define_in_order(const Instrument& instrument, const DefinitionSteps& steps) {
  Variables variables(instrument.variables, steps);
  for (const script::Source& setup : instrument.setup) {
    for (const NamedSetting& variable : instrument.variables) variables.define(variable.name, false);
    for (const std::string& name : script::names_in(setup)) variables.define(name, true);
    steps.run_setup(setup);
    variables.try_again();
  }
  for (const NamedSetting& variable : instrument.variables) variables.define(variable.name, true);
}

script::Program::Options script_options_for(const Instrument& instrument, const RunOptions& options) {
  return {.ncount = options.ncount.value_or(kDefaultNcount),
          .ncount_is_given = options.ncount.has_value(),
          .seed = options.seed,
          .gravity = options.gravity.value_or(instrument.gravity),
          .particle = instrument.particle,
          .mcstas_rules = instrument.mcstas_rules,
          .instrument_name = instrument.name,
          .instrument_path = instrument.sources.empty() ? "" : instrument.sources[0].path};
}

std::vector<ResolvedParameter> define_names(const Instrument& instrument,
                                            const std::vector<Assignment>& assignments,
                                            script::Program& program) {
  std::vector<ResolvedParameter> parameters = resolve_parameters(instrument, assignments);
  for (std::size_t i = 0; i < parameters.size(); ++i)
    program.define(parameters[i].name, parameters[i].value, instrument.parameters[i].where);
  for (const script::Source& declaration : instrument.uservars) program.declare_uservar(declaration);

  const auto define = [&](const NamedSetting& variable) {
    program.define(variable.name, variable_value(variable, program), variable.value.source.where);
  };
  const auto run_setup = [&](const script::Source& piece) {
    program.run_setup(piece, &piece != &instrument.setup.back());
  };
  define_in_order(instrument,
                  {[&](const std::string& name) { return program.knows(name); }, define, run_setup});
  return parameters;
}

}  // namespace psim
