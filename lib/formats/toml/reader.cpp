#include "lib/formats/toml/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "lib/formats/mcstas/code_block.hpp"
#include "lib/formats/toml/entry.hpp"
#include "lib/instrument/component_keys.hpp"

namespace psim {
namespace {

void read_header(const TomlEntry& table, Instrument& instrument) {
  table.allow_only(
      {"name", "description", "particle", "dialect", "gravity", "uservars", "setup", "finally", "dependency"},
      "[instrument]");
  if (const auto name = table.find("name")) {
    instrument.name = name->string();
    if (instrument.name.empty()) name->refuse("give a name, or leave the key out to use the file's.");
  }
  if (const auto description = table.find("description")) instrument.description = description->string();
  if (const auto gravity = table.find("gravity")) instrument.gravity = gravity->boolean();
  if (const auto particle = table.find("particle")) {
    instrument.particle =
        particle->one_of({"neutron", "xray"}) == "xray" ? Particle::kXray : Particle::kNeutron;
    instrument.states_particle = true;
  }
  if (const auto dialect = table.find("dialect"))
    instrument.mcstas_rules = dialect->one_of({"psim", "mcstas"}) == "mcstas";
  for (const TomlEntry& script : one_or_several(table.find("setup")))
    instrument.setup.push_back(script.source());
  for (const TomlEntry& script : one_or_several(table.find("finally")))
    instrument.finally.push_back(script.source());
  for (const TomlEntry& flags : one_or_several(table.find("dependency")))
    instrument.dependencies.push_back(flags.source());
  if (const auto uservars = table.find("uservars")) {
    for (const TomlEntry& uservar : uservars->elements(R"(a list such as ["order", "path"])")) {
      instrument.uservars.push_back(uservar.source());
    }
  }
}

script::Value read_default(const TomlEntry& value, Parameter::Type type) {
  if (type == Parameter::Type::kString) return value.string();
  if (type == Parameter::Type::kDouble) return value.number();
  if (!value.node().is_integer()) value.refuse("expected a whole number.");
  return value.node().as_integer()->get();
}

Parameter::Type read_parameter_type(const TomlEntry& type) {
  const std::string word = type.one_of({"double", "int", "string"});
  if (word == "double") return Parameter::Type::kDouble;
  return word == "int" ? Parameter::Type::kInt : Parameter::Type::kString;
}

void read_limits(const TomlEntry& table, Parameter& parameter) {
  const auto limit = [&](std::string_view key) -> std::optional<double> {
    const auto entry = table.find(key);
    if (!entry) return std::nullopt;
    if (parameter.type == Parameter::Type::kString) entry->refuse("a string has no limits. Remove the key.");
    return entry->number();
  };
  parameter.min = limit("min");
  parameter.max = limit("max");
  if (parameter.min && parameter.max && *parameter.min > *parameter.max) {
    table.find("min")->refuse(fmt::format("it must not be above max = {}.", *parameter.max));
  }
}

Parameter read_parameter(const TomlEntry& entry) {
  Parameter parameter{.name = entry.key_as_identifier(), .where = entry.where()};
  const bool is_table = entry.node().is_table();
  const std::optional<TomlEntry> value = is_table ? entry.find("default") : entry;
  if (value && value->node().is_string()) parameter.type = Parameter::Type::kString;
  if (is_table) {
    entry.allow_only({"default", "type", "unit", "doc", "min", "max"},
                     fmt::format("parameter '{}'", parameter.name));
    if (const auto type = entry.find("type")) parameter.type = read_parameter_type(*type);
    if (const auto unit = entry.find("unit")) parameter.unit = unit->string();
    if (const auto doc = entry.find("doc")) parameter.doc = doc->string();
    read_limits(entry, parameter);
  }
  if (value) parameter.default_value = read_default(*value, parameter.type);
  return parameter;
}

NamedSetting read_variable(const TomlEntry& entry) {
  NamedSetting variable{entry.key_as_identifier(), entry.setting()};
  if (variable.value.form == Setting::Form::kQuoted) variable.value.form = Setting::Form::kExpression;
  return variable;
}

std::string as_typed(const TomlEntry& value) {
  if (value.node().is_boolean()) return value.boolean() ? "true" : "false";
  if (value.node().is_integer()) return std::to_string(value.node().as_integer()->get());
  if (value.node().is_floating_point()) return fmt::format("{}", value.number());
  if (value.node().is_string()) return value.string();
  std::string list;
  for (const TomlEntry& element : value.elements("a number, a string, true, false or a list")) {
    list += (list.empty() ? "" : ",") + as_typed(element);
  }
  return list;
}

void read_run_setting(const TomlEntry& entry, Instrument& instrument) {
  if (entry.key() != "data-path")
    return instrument.run.push_back({entry.key(), as_typed(entry), entry.where()});
  for (const TomlEntry& folder : one_or_several(entry)) {
    if (folder.string().empty()) folder.refuse("expected the name of a folder.");
    instrument.data_folders.push_back(folder.string());
  }
}

std::array<Setting, 3> read_triple(const TomlEntry& component, std::string_view key) {
  const auto entry = component.find(key);
  if (!entry) {
    const Setting zero{.source = {"", component.where()}};
    return {zero, zero, zero};
  }
  const std::vector<TomlEntry> values = entry->elements("three values, [x, y, z]");
  if (values.size() != 3) entry->refuse("expected three values, [x, y, z].");
  return {values[0].setting(), values[1].setting(), values[2].setting()};
}

Reference read_reference(const TomlEntry& entry) {
  const std::string text = entry.string();
  const std::size_t opening = text.find('(');
  Reference reference{text.substr(0, opening), entry.where()};
  if (opening == std::string::npos) return reference;
  const char* rest = std::from_chars(&text[opening + 1], &text[text.size()], reference.steps).ptr;
  if ((reference.name != "previous" && reference.name != "next") || std::string_view(rest) != ")" ||
      rest == &text[opening + 1] || reference.steps < 1) {
    entry.refuse("expected a name, or a number of steps as in \"previous(2)\".");
  }
  return reference;
}

script::Source read_condition(const TomlEntry& entry) {
  if (entry.node().is_boolean()) return {entry.boolean() ? "1" : "0", entry.where()};
  const Setting setting = entry.setting();
  if (setting.form == Setting::Form::kNumber) return {setting.number != 0 ? "1" : "0", entry.where()};
  return setting.source;
}

JumpSpec read_jump(const TomlEntry& table) {
  constexpr std::string_view kForms =
      R"(expected { to = "name", when = "condition" } or { to = "name", iterate = n }.)";
  if (!table.node().is_table()) table.refuse(kForms);
  table.allow_only({"to", "when", "iterate"}, "jump");
  const auto to = table.find("to");
  const auto when = table.find("when");
  const auto iterate = table.find("iterate");
  if (!to || when.has_value() == iterate.has_value()) table.refuse(kForms);
  JumpSpec jump{read_reference(*to)};
  if (when) jump.when = read_condition(*when);
  if (iterate) jump.iterate = iterate->setting();
  return jump;
}

NamedSetting read_argument(const TomlEntry& entry) {
  std::string name = entry.key();
  if (name.ends_with('_') && is_component_key(name.substr(0, name.size() - 1))) name.pop_back();
  if (entry.node().is_boolean()) {
    return {name, {Setting::Form::kNumber, entry.boolean() ? 1.0 : 0.0, {"", entry.where()}}};
  }
  // Few types take a list or a table, so this key is more likely `at`, `rotated` or `jump`, misspelt.
  if (entry.node().is_array() || (entry.node().is_table() && !entry.find("expr"))) {
    if (const std::string hint = did_you_mean(name, component_keys()); !hint.empty()) {
      throw InputError(entry.where(), fmt::format("unknown key '{}'.{}", entry.key(), hint));
    }
  }
  if (!entry.node().is_array()) return {name, entry.setting()};
  Setting list{Setting::Form::kList, 0, {"", entry.where()}};
  for (const TomlEntry& element : entry.elements("a list")) list.elements.push_back(element.setting());
  return {name, list};
}

TomlEntry required_entry(const TomlEntry& component, const std::string& key, std::string_view example) {
  if (const auto entry = component.find(key)) return *entry;
  for (const TomlEntry& entry : component.entries()) {
    const std::string hint = did_you_mean(entry.key(), {key});
    if (!hint.empty()) throw InputError(entry.where(), fmt::format("unknown key '{}'.{}", entry.key(), hint));
  }
  throw InputError(
      component.where(),
      fmt::format("this [[component]] has no {0}. Add a line such as {0} = \"{1}\".", key, example));
}

ComponentSpec read_component(const TomlEntry& unnamed) {
  ComponentSpec spec;
  const TomlEntry name = required_entry(unnamed, "name", "sample");
  spec.name = name.identifier();
  for (const char* word : {"previous", "absolute", "myself", "next"}) {
    if (spec.name == word)
      name.refuse("that word has its own meaning in `relative` and `jump`. Choose another.");
  }
  const TomlEntry table = unnamed.in_component(spec.name);
  const TomlEntry type = required_entry(table, "type", "Arm");
  spec.where = table.where();
  spec.type = type.string();
  spec.type_where = type.where();
  spec.at = read_triple(table, "at");
  spec.rotated = read_triple(table, "rotated");
  spec.relative.where = table.where();
  if (const auto entry = table.find("relative")) spec.relative = read_reference(*entry);
  if (const auto entry = table.find("rotated_relative")) spec.rotated_relative = read_reference(*entry);
  if (const auto entry = table.find("repeat")) spec.repeat = entry->setting();
  if (const auto entry = table.find("split")) spec.split = entry->setting();
  if (const auto entry = table.find("when")) spec.when = read_condition(*entry);
  if (const auto entry = table.find("extend")) spec.extend = entry->source();
  if (const auto entry = table.find("group")) spec.group = entry->identifier();
  for (const TomlEntry& entry : one_or_several(table.find("jump"))) spec.jumps.push_back(read_jump(entry));
  if (const auto entry = table.find("device")) spec.on_cpu = entry->one_of({"cpu", "auto"}) == "cpu";
  for (const TomlEntry& entry : table.entries()) {
    if (!is_component_key(entry.key())) spec.parameters.push_back(read_argument(entry));
  }
  return spec;
}

Metadata read_metadata(const TomlEntry& table) {
  table.allow_only({"name", "type", "text", "component"}, "[[metadata]]");
  const auto text_of = [&](std::string_view key) { return table.find(key) ? table.find(key)->string() : ""; };
  return {text_of("name"), text_of("type"), text_of("text"), text_of("component")};
}

// A script that includes no file stays as it is written.
void include_files(Instrument& instrument) {
  mcstas::SourceFiles files(instrument);
  std::vector<script::Source> setup;
  for (const script::Source& piece : instrument.setup) {
    if (!mcstas::includes_files(piece)) setup.push_back(piece);
    if (mcstas::includes_files(piece))
      std::ranges::copy(mcstas::declarations_in(piece, files), std::back_inserter(setup));
  }
  instrument.setup = std::move(setup);
  const auto include_in = [&](script::Source& code) {
    if (mcstas::includes_files(code))
      code = mcstas::statements_in(code, files).value_or(script::Source{"", code.where});
  };
  std::ranges::for_each(instrument.finally, include_in);
  for (ComponentSpec& spec : instrument.components) {
    if (spec.extend) include_in(*spec.extend);
  }
}

}  // namespace

Instrument parse_toml_instrument(const std::string& text, const std::string& path) {
  const TomlDocument document(text, path);
  const TomlEntry root = document.root();
  root.allow_only({"instrument", "parameters", "variables", "run", "component", "metadata"},
                  "the file's top level");

  Instrument instrument;
  instrument.name = std::filesystem::path(path).stem().string();
  instrument.sources.push_back({path, "application/toml", text});
  if (const auto header = root.find("instrument")) read_header(*header, instrument);
  for (const TomlEntry& entry : entries_of(root.find("parameters"))) {
    instrument.parameters.push_back(read_parameter(entry));
  }
  for (const TomlEntry& entry : entries_of(root.find("variables"))) {
    instrument.variables.push_back(read_variable(entry));
  }
  for (const TomlEntry& entry : entries_of(root.find("run"))) read_run_setting(entry, instrument);
  if (const auto components = root.find("component")) {
    for (const TomlEntry& table : components->elements("[[component]], in double brackets")) {
      instrument.components.push_back(read_component(table));
    }
  }
  for (const TomlEntry& table : one_or_several(root.find("metadata")))
    instrument.metadata.push_back(read_metadata(table));
  if (instrument.components.empty()) {
    throw InputError({path}, "the instrument has no components. Add a [[component]] table.");
  }
  include_files(instrument);
  return instrument;
}

}  // namespace psim
