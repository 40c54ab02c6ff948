#include "lib/chain/compiled_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/sha256.hpp"
#include "lib/chain/backprop.hpp"
#include "lib/chain/stages.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/volumes/master_variables.hpp"
#include "lib/script/library.hpp"

namespace psim {
namespace {

using compiled::Code;
using compiled::CType;
using compiled::Item;
using compiled::ParameterDefinition;
using compiled::Use;
using Macros = std::map<std::string, std::string>;

compiled::Unit unit_without_components(const Instrument& instrument, const Chain& chain) {
  return {.particle = instrument.particle,
          .parameters = instrument.parameters,
          .uservars = script::uservars_in_c(chain.scripts),
          .dependencies = instrument.dependencies};
}

std::shared_ptr<compiled::Program> compile(compiled::Unit unit, const Instrument& instrument,
                                           const RunOptions& options,
                                           std::vector<ResolvedParameter> parameters, const Chain& chain) {
  return std::make_shared<compiled::Program>(
      std::move(unit),
      compiled::Program::Values{instrument.name, instrument.sources.at(0).path, std::move(parameters),
                                chain.ncount, options.seed, chain.gravity},
      chain.files);
}

// In McStas 2 a DEFINITION PARAMETER is a macro. One that is computed stays a variable here, so that a new
// value compiles nothing, unless DECLARE needs it.
bool is_macro(const ParameterDefinition& parameter, const compiled::Analysis& type, bool is_computed) {
  return parameter.is_definition && parameter.type != CType::kString &&
         (!is_computed || compiled::names_in(type.definition.declare).contains(parameter.name));
}

// A whole number is an int unless the parameter's default says that it is not.
std::string number_in_c(double number, const ParameterDefinition& parameter) {
  const bool is_real = parameter.type == CType::kDouble || number != std::trunc(number) ||
                       parameter.default_text.value_or("").find_first_of(".e") != std::string::npos;
  return is_real ? fmt::format("({:#})", number) : fmt::format("({})", number);
}

Macros macros_of(const Instance& instance) {
  Macros macros;
  for (std::size_t i = 0; instance.type->compiled && i < instance.arguments.size(); ++i) {
    const ParameterDefinition& parameter = instance.type->compiled->definition.parameters[i];
    const Argument& argument = instance.arguments[i];
    const std::string* text = argument.value ? std::get_if<std::string>(&*argument.value) : nullptr;
    const bool is_number = argument.value && text == nullptr;
    if (!is_macro(parameter, *instance.type->compiled, is_number && argument.computed)) continue;
    macros[parameter.name] = is_number         ? number_in_c(script::as_real(*argument.value), parameter)
                             : text != nullptr ? compiled::c_string(*text)
                             : argument.given  ? fmt::format("{{{}}}", fmt::join(argument.list, ", "))
                                               : parameter.default_text.value_or("0");
  }
  return macros;
}

std::string setting_in_c(const Setting& setting, const ParameterDefinition& parameter) {
  if (setting.form == Setting::Form::kNumber) return number_in_c(setting.number, parameter);
  if (setting.form == Setting::Form::kQuoted) return compiled::c_string(setting.source.text);
  if (setting.form == Setting::Form::kExpression) return '(' + setting.source.text + ')';
  std::vector<std::string> elements;
  for (const Setting& element : setting.elements) elements.push_back(setting_in_c(element, parameter));
  return fmt::format("{{{}}}", fmt::join(elements, ", "));
}

Macros macros_of(const ComponentSpec& spec, const ComponentType& type) {
  Macros macros;
  if (!type.compiled) return macros;
  for (const ParameterDefinition& parameter : type.compiled->definition.parameters) {
    const auto given = std::ranges::find(spec.parameters, parameter.name, &NamedSetting::name);
    const bool is_given = given != spec.parameters.end();
    if (is_macro(parameter, *type.compiled, is_given && given->value.form == Setting::Form::kExpression))
      macros[parameter.name] =
          is_given ? setting_in_c(given->value, parameter) : parameter.default_text.value_or("0");
  }
  return macros;
}

void add_written_names(const Code& code, std::set<std::string>& names) {
  for (const Use& use :
       compiled::uses_in(compiled::words_of(compiled::with_line_marks(code)), compiled::names_in(code)).all) {
    if (use.kind != Use::Kind::kRead) names.insert(use.name);
  }
}

// Returns the names that the instrument's per-ray code or its functions may write to, and its macros.
std::set<std::string> changing_names(const Instrument& instrument, const compiled::Unit& unit) {
  std::set<std::string> names = compiled::ray_variables(unit.particle);
  names.insert({"_particle", "_uid", "_comp", "SCATTERED", "ABSORBED", "RESTORE"});
  for (const script::UservarInC& uservar : unit.uservars) names.insert(uservar.name);
  for (const ComponentSpec& spec : instrument.components) {
    const ComponentType& type = catalogue_of(instrument).at(spec.type);
    if (spec.when) add_written_names({*spec.when}, names);
    if (spec.extend) add_written_names({*spec.extend}, names);
    if (type.compiled) add_written_names(type.compiled->definition.trace, names);
    for (const JumpSpec& jump : spec.jumps) add_written_names({jump.when.value_or(script::Source{})}, names);
  }
  for (const script::Source& piece : unit.declarations) {
    for (const Item& item : compiled::items_in(compiled::words_of(piece.text))) {
      if (item.kind == Item::Kind::kFunction) add_written_names({{compiled::joined(item.words), {}}}, names);
      if (item.kind == Item::Kind::kDirective && item.words.size() > 2) names.insert(item.words[2].text);
    }
  }
  return names;
}

// Many types include McStas's library of fields, but few of them start a field.
bool may_start_a_field(const compiled::Unit& unit) {
  Code code = unit.code();
  std::erase_if(code, [](const script::Source& piece) {
    return piece.where.file.ends_with("/pol-lib.c") || piece.where.file.ends_with("/pol-lib.h");
  });
  const std::set<std::string> names = compiled::names_in(code);
  return names.contains("mcMagnet") || names.contains("mcmagnet_push");
}

}  // namespace

void declare_uservars_of(const ComponentType& type, int number, script::Program& scripts) {
  if (!type.compiled) return;
  for (const script::Source& piece : type.compiled->definition.uservars) {
    for (Item& item : compiled::items_in(compiled::words_of(piece.text))) {
      if (item.kind != Item::Kind::kVariables) continue;
      for (const Item::Variable& variable : item.variables)
        item.words[variable.word].text += fmt::format("_{}", number + 1);
      item.words[0].gap.clear();
      scripts.declare_uservar({compiled::joined(item.words), script::below(piece.where, item.words[0].line)});
    }
  }
}

void compile_types(const Instrument& instrument, const RunOptions& options, Chain& chain) {
  if (std::ranges::none_of(chain.instances,
                           [](const Instance& instance) { return instance.type->compiled != nullptr; }))
    return;
  compiled::Unit unit = unit_without_components(instrument, chain);
  for (const Instance& instance : chain.instances) {
    if (!instance.is_implied) unit.add(instance.name, *instance.type, macros_of(instance));
  }
  // The setup may have changed the parameters.
  std::vector<ResolvedParameter> parameters = chain.parameters;
  for (ResolvedParameter& parameter : parameters)
    parameter.value = chain.scripts.evaluate({parameter.name, {}});
  chain.compiled = compile(std::move(unit), instrument, options, std::move(parameters), chain);
  for (const auto& [name, text] : chain.scripts.written_files()) chain.compiled->add_file(name, text);
  for (const Instance& instance : chain.instances) {
    if (!instance.is_implied) chain.compiled->place(instance.number, instance);
  }
}

void initialize_compiled(Chain& chain) {
  compiled::Program& program = *chain.compiled;
  program.initialize();
  if (program.ncount() != chain.ncount) {
    if (chain.ncount_is_given)
      warn({},
           fmt::format("a component sets the ncount to {}, in place of {}.", program.ncount(), chain.ncount));
    chain.ncount = program.ncount();
  }
  for (const auto& [name, text] : program.written_files()) chain.files.add(name, text);
  std::set<std::string> written;
  for (const compiled::OwnCode& code : program.unit().own_code) add_written_names({code.source}, written);
  for (const compiled::Class& one : program.unit().classes)
    add_written_names(one.analysis->definition.trace, written);
  if (written.contains("mcgravitation") || may_start_a_field(program.unit()))
    chain.magnet_cell = std::exchange(chain.cells_per_ray, chain.cells_per_ray + 2);
}

bool OwnC::suits(const Instrument& instrument) {
  const auto is_plain = [&](const ComponentSpec& spec) {
    return !spec.repeat && catalogue_of(instrument).find(spec.type) != nullptr;
  };
  return instrument.may_be_compiled && instrument.mcstas_rules && instrument.variables.empty() &&
         std::ranges::all_of(instrument.components, is_plain);
}

OwnC::OwnC(const Instrument& instrument, const RunOptions& options, Chain& chain) {
  for (const script::Source& declaration : instrument.uservars) chain.scripts.declare_uservar(declaration);
  for (std::size_t i = 0; i < instrument.components.size(); ++i)
    declare_uservars_of(catalogue_of(instrument).at(instrument.components[i].type), static_cast<int>(i),
                        chain.scripts);
  backprop::declare_uservars(instrument, chain.scripts);
  std::vector<volumes::ScriptedComponent> components;
  components.reserve(instrument.components.size());
  for (const ComponentSpec& spec : instrument.components)
    components.push_back({&catalogue_of(instrument).at(spec.type), spec.extend});
  volumes::declare_master_variables(components, chain.scripts);

  compiled::Unit unit = unit_without_components(instrument, chain);
  unit.libraries = instrument.libraries;
  unit.finally = instrument.finally;
  // The pieces of INITIALIZE stand in braces, and those of DECLARE do not.
  for (const script::Source& piece : instrument.setup)
    (piece.text.starts_with('{') ? unit.setup : unit.declarations).push_back(piece);
  changing_ = changing_names(instrument, unit);
  for (const ComponentSpec& spec : instrument.components)
    add_code(spec, catalogue_of(instrument).at(spec.type), unit);
  for (const script::Source& piece : unit.declarations) add_variables(piece, unit);
  chain.compiled = program_ = compile(std::move(unit), instrument, options, chain.parameters, chain);
  for (const auto& [text, where] : instrument.libraries) chain.files.note(where.file, sha256(text), {});
}

void OwnC::add_code(const ComponentSpec& spec, const ComponentType& type, compiled::Unit& unit) {
  const auto component = static_cast<int>(unit.components.size());
  unit.add(spec.name, type, macros_of(spec, type));
  const auto add = [&](Kind kind, const script::Source& source, script::Source in_c) {
    if (numbers_.try_emplace({component, kind, source.text}, static_cast<int>(unit.own_code.size())).second)
      unit.own_code.push_back({kind, component, std::move(in_c)});
  };
  const auto add_setting = [&](const Setting& setting, bool is_text = false) {
    if (setting.form == Setting::Form::kExpression || (setting.form == Setting::Form::kQuoted && !is_text))
      add(Kind::kExpression, setting.source, setting.source);
  };
  const auto add_condition = [&](const script::Source& condition) {
    add(is_constant(condition) ? Kind::kExpression : Kind::kCondition, condition, condition);
  };
  for (const auto& [name, setting] : spec.parameters) {
    const auto parameter = std::ranges::find(type.parameters, name, &ParameterType::name);
    add_setting(setting, parameter == type.parameters.end() || takes_text(parameter->domain) ||
                             parameter->domain == kUntyped);
    for (const Setting& element : setting.elements) add_setting(element);
  }
  for (const auto* triple : {&spec.at, &spec.rotated}) {
    for (const Setting& setting : *triple) add_setting(setting);
  }
  if (spec.split) add_setting(*spec.split, spec.split->source.text == "auto");
  if (spec.when) add_condition(*spec.when);
  for (const JumpSpec& jump : spec.jumps) {
    if (jump.when) add_condition(*jump.when);
    if (jump.iterate) add_setting(*jump.iterate);
  }
  if (spec.extend)
    add(Kind::kExtend, *spec.extend, extend_of(spec, type.compiled ? Macros{} : type.extend_names));
}

// What follows an #if may not be compiled.
void OwnC::add_variables(const script::Source& declarations, compiled::Unit& unit) {
  for (const Item& item : compiled::items_in(compiled::words_of(declarations.text))) {
    if (item.kind == Item::Kind::kDirective && item.words.size() > 1 && item.words[1].text.starts_with("if"))
      return;
    if (item.kind != Item::Kind::kVariables || !item.words[0].is_any_of({"double", "float", "int", "long"}))
      continue;
    for (const Item::Variable& variable : item.variables) {
      if (item.words[variable.word - 1].text == "*" ||
          !item.words[variable.word + 1].is_any_of({",", ";", "="}))
        continue;
      variables_.emplace_back(item.words[variable.word].text, unit.own_code.size());
      unit.own_code.push_back({Kind::kExpression, 0, {variables_.back().first, declarations.where}});
    }
  }
}

script::Bindings OwnC::variables() const {
  script::Bindings values;
  for (const auto& [name, number] : variables_)
    values.push_back({name, std::get<script::Value>(program_->evaluate(number))});
  return values;
}

bool OwnC::is_constant(const script::Source& condition) const {
  const compiled::Words words = compiled::words_of(condition.text);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const bool is_pure = script::find_math_function(words[i].text) || words[i].text.starts_with("str") ||
                         words[i].text == "INSTRUMENT_GETPAR";
    if (changing_.contains(words[i].text) || words[i].is_any_of({"[", ".", "->"}) ||
        (words[i].is_name() && words[i + 1].text == "(" && !is_pure))
      return false;
  }
  return true;
}

std::optional<Scope::ValueOrList> OwnC::evaluate(int component, const script::Source& expression) const {
  const auto found = numbers_.find({component, Kind::kExpression, expression.text});
  if (found == numbers_.end()) return std::nullopt;
  return program_->evaluate(found->second);
}

script::RayScript OwnC::script_for(int component, const script::Source& source, bool is_condition) const {
  if (is_condition && is_constant(source)) {
    const Scope::ValueOrList value = *evaluate(component, source);
    const auto* number = std::get_if<double>(std::get_if<script::Value>(&value));
    return {.constant = number == nullptr || *number != 0};
  }
  const std::set<std::string> names = compiled::names_in({source});
  const compiled::Uses uses = compiled::uses_in(compiled::words_of(source.text), {"p"});
  const auto is_spin = [](const std::string& name) {
    return name == "sx" || name == "sy" || name == "sz" || name == "_particle";
  };
  return {.uses_spin = std::ranges::any_of(names, is_spin) ||
                       compiled::names_in(program_->unit().declarations).contains("sx"),
          .may_restore = !is_condition,
          .changes_ray = true,
          .prints = true,
          .changes_weight = uses.has("p", {Use::Kind::kAssign, Use::Kind::kChange}),
          .assigns_weight = uses.has("p", {Use::Kind::kAssign}),
          .inspects_weight = uses.has("p", {Use::Kind::kRead}),
          .needs_cpu = "its script is compiled C",
          .own_code = numbers_.at({component, is_condition ? Kind::kCondition : Kind::kExtend, source.text})};
}

}  // namespace psim
