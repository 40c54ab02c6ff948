#include "lib/formats/toml/writer.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "lib/base/utf8.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/instrument/component_keys.hpp"

namespace psim {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kLongestLine = 100;

// Literal quotes are allowed where they show the text more plainly. TOML drops a line end that follows the
// opening quotes, so a text of several lines can start on a line of its own.
std::string toml_string(const std::string& bytes) {
  using enum toml::format_flags;
  const std::string text = as_valid_utf8(bytes);
  const bool has_lines = text.find('\n') != std::string::npos;
  const bool may_be_literal = has_lines ? text.find("'''") == std::string::npos && !text.ends_with('\'')
                                        : text.find_first_of("\"\\") != std::string::npos;
  const toml::value<std::string> value(has_lines ? '\n' + text : text);
  std::ostringstream written;
  written << toml::toml_formatter(value, allow_multi_line_strings | allow_real_tabs_in_strings |
                                             allow_unicode_strings |
                                             (may_be_literal ? allow_literal_strings : none));
  return written.str();
}

std::string toml_script(const script::Source& source) {
  return toml_string(source.text.ends_with('\n') ? source.text : source.text + '\n');
}

std::string toml_array(const Texts& values) {
  const std::string line = fmt::format("[{}]", fmt::join(values, ", "));
  const bool fits = line.size() <= kLongestLine && line.find('\n') == std::string::npos;
  return fits ? line : fmt::format("[\n  {},\n]", fmt::join(values, ",\n  "));
}

template <class Items, class Write>
Texts each_written(const Items& items, const Write& write) {
  Texts texts;
  for (const auto& item : items) texts.push_back(write(item));
  return texts;
}

// Where a number is expected, a plain string is an expression.
std::string toml_setting(const Setting& setting, bool is_number) {
  if (setting.form == Setting::Form::kNumber) return fmt::to_string(setting.number);
  if (setting.form == Setting::Form::kList)
    return toml_array(each_written(setting.elements, [](const Setting& s) { return toml_setting(s, true); }));
  const std::string text = toml_string(setting.source.text);
  return is_number || setting.form == Setting::Form::kQuoted ? text : "{ expr = " + text + " }";
}

std::string toml_number(const Setting& setting) { return toml_setting(setting, true); }

std::string toml_reference(const Reference& reference) {
  return toml_string(reference.steps == 1 ? reference.name
                                          : fmt::format("{}({})", reference.name, reference.steps));
}

std::string toml_jump(const JumpSpec& jump) {
  return fmt::format(
      "{{ to = {}, {} }}", toml_reference(jump.to),
      jump.when ? "when = " + toml_string(jump.when->text) : "iterate = " + toml_number(*jump.iterate));
}

std::string toml_value(const script::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return toml_string(*text);
  return std::visit([](const auto& number) { return fmt::to_string(number); }, value);
}

std::string toml_parameter(const Parameter& parameter) {
  Texts keys;
  if (parameter.default_value) keys.push_back("default = " + toml_value(*parameter.default_value));
  if (parameter.type == Parameter::Type::kInt) keys.emplace_back("type = \"int\"");
  if (parameter.type == Parameter::Type::kString && keys.empty()) keys.emplace_back("type = \"string\"");
  if (!parameter.unit.empty()) keys.push_back("unit = " + toml_string(parameter.unit));
  if (parameter.min) keys.push_back(fmt::format("min = {}", *parameter.min));
  if (parameter.max) keys.push_back(fmt::format("max = {}", *parameter.max));
  if (!parameter.doc.empty()) keys.push_back("doc = " + toml_string(parameter.doc));
  if (keys.size() == 1 && parameter.default_value) return toml_value(*parameter.default_value);
  return keys.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

bool is_known_as_number(const ComponentType* type, const std::string& name) {
  const auto is_it = [&](const ParameterType& p) { return p.name == name && !takes_text(p.domain); };
  return type != nullptr && std::ranges::any_of(type->parameters, is_it);
}

class TomlWriter {
 public:
  std::string write(const Instrument& instrument) {
    add_header(instrument);
    open("[parameters]");
    for (const Parameter& parameter : instrument.parameters) add(parameter.name, toml_parameter(parameter));
    open("[variables]");
    for (const NamedSetting& variable : instrument.variables) add(variable.name, toml_number(variable.value));
    open("[run]");
    for (const RunSetting& setting : instrument.run) add(setting.option, toml_string(setting.value));
    add_one_or_several("data-path", each_written(instrument.data_folders, toml_string));
    for (const ComponentSpec& spec : instrument.components)
      add_component(spec, catalogue_of(instrument).find(spec.type));
    for (const Metadata& metadata : instrument.metadata) {
      open("[[metadata]]");
      add_text("name", metadata.name);
      add_text("type", metadata.type);
      add_text("component", metadata.component);
      add_text("text", metadata.text);
    }
    return std::move(text_);
  }

 private:
  // A table without keys is left out.
  void open(std::string_view table) { heading_ = fmt::format("{}{}\n", text_.empty() ? "" : "\n", table); }

  void add(std::string_view key, std::string_view value) {
    text_ += fmt::format("{}{} = {}\n", heading_, key, value);
    heading_.clear();
  }

  void add_text(std::string_view key, const std::string& text) {
    if (!text.empty()) add(key, toml_string(text));
  }

  void add_one_or_several(std::string_view key, const Texts& values) {
    if (!values.empty()) add(key, values.size() == 1 ? values[0] : toml_array(values));
  }

  void add_triple(std::string_view key, const std::array<Setting, 3>& triple) {
    const Texts values = each_written(triple, toml_number);
    if (values != Texts(3, "0")) add(key, toml_array(values));
  }

  void add_header(const Instrument& instrument) {
    open("[instrument]");
    add_text("name", instrument.name);
    if (instrument.particle == Particle::kXray) add_text("particle", name_of(instrument.particle));
    if (instrument.mcstas_rules) add_text("dialect", "mcstas");
    add_text("description", instrument.description);
    if (instrument.gravity) add("gravity", "true");
    const auto uservar = [](const script::Source& source) { return toml_string(source.text); };
    if (!instrument.uservars.empty()) add("uservars", toml_array(each_written(instrument.uservars, uservar)));
    add_one_or_several("setup", each_written(instrument.setup, toml_script));
    add_one_or_several("finally", each_written(instrument.finally, toml_script));
    add_one_or_several("dependency", each_written(instrument.dependencies, uservar));
  }

  void add_component(const ComponentSpec& spec, const ComponentType* type) {
    open("[[component]]");
    add_text("name", spec.name);
    add_text("type", spec.type);
    if (spec.repeat) add("repeat", toml_number(*spec.repeat));
    add_triple("at", spec.at);
    if (spec.relative.name != "previous" || spec.relative.steps != 1)
      add("relative", toml_reference(spec.relative));
    add_triple("rotated", spec.rotated);
    if (spec.rotated_relative) add("rotated_relative", toml_reference(*spec.rotated_relative));
    if (spec.split) add("split", toml_number(*spec.split));
    if (spec.when) add_text("when", spec.when->text);
    add_text("group", spec.group);
    if (spec.on_cpu) add_text("device", "cpu");
    for (const auto& [name, value] : spec.parameters)
      add(parameter_key(name), toml_setting(value, is_known_as_number(type, name)));
    if (spec.extend) add("extend", toml_script(*spec.extend));
    add_one_or_several("jump", each_written(spec.jumps, toml_jump));
  }

  std::string text_, heading_;
};

}  // namespace

std::string write_toml_instrument(const Instrument& instrument) { return TomlWriter().write(instrument); }

}  // namespace psim
