#include "lib/formats/mcstas/export_trace.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "lib/base/limits.hpp"
#include "lib/chain/names.hpp"
#include "lib/chain/settings.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/ncrystal/material.hpp"
#include "lib/formats/mcstas/block_text.hpp"
#include "lib/formats/mcstas/component_reader.hpp"

namespace psim::exporter {
namespace {

constexpr std::size_t kLineWidth = 100;

bool is_zero(const Setting& setting) { return setting.form == Setting::Form::kNumber && setting.number == 0; }

// Writes 1e+13 rather than thirteen zeros.
std::string shortest_text(double number) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

// McStas has no default for some parameters, where psim has one.
void add_required_defaults(const ComponentSpec& spec, const ComponentType& type,
                           std::vector<std::string>& arguments) {
  for (const ParameterType& parameter : type.parameters) {
    if (parameter.mcstas_requires &&
        std::ranges::count(spec.parameters, parameter.name, &NamedSetting::name) == 0)
      arguments.push_back(fmt::format("{}={}", parameter.name, std::get<double>(parameter.default_value)));
  }
}

std::string filled_lines(const std::string& start, const std::vector<std::string>& items) {
  std::string text = start;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ',';
    if (text.size() - line_start + items[i].size() > kLineWidth) {
      line_start = text.size();
      text += "\n    ";
    } else if (i > 0) {
      text += ' ';
    }
    text += items[i];
  }
  return text;
}

class TraceWriter {
 public:
  TraceWriter(const Instrument& instrument, const Names& names, Sections& sections)
      : instrument_(instrument), names_(names), sections_(sections) {
    for (const ComponentSpec& spec : instrument.components) spell_out(spec);
  }

  std::string text() {
    std::string all;
    for (std::size_t i = 0; i < copies_.size(); ++i) all += '\n' + component_text(i);
    return all;
  }

 private:
  struct Copy {
    const ComponentSpec* spec;
    std::string name, comment;
    std::optional<int> number;
  };

  void spell_out(const ComponentSpec& spec) {
    if (!spec.repeat) {
      Copy copy{&spec, spec.name};
      if (is_mcstas_keyword(spec.name)) {
        copy.name += '_';
        copy.comment = noted(spec.where, fmt::format("'{}' is a keyword of McStas's, so there it is '{}'.",
                                                     spec.name, copy.name));
      }
      renamed_[spec.name] = copy.name;
      copies_.push_back(copy);
      return;
    }
    const int count = with_defaults(*spec.repeat).whole_number(*spec.repeat, "repeat", 0, kMostComponents);
    if (spec.repeat->form != Setting::Form::kNumber) {
      sections_.declare += noted(
          spec.repeat->source.where,
          fmt::format("McStas has no `repeat`, so '{}' keeps {} copies, as with the default parameters.",
                      spec.name, count));
    }
    for (int i = 0; i < count; ++i) {
      copies_.push_back({&spec, fmt::format("{}_{}", spec.name, i), "", i});
      renamed_[spec.name] = copies_.back().name;
    }
  }

  // Returns a scope in which the setting has the value that the default parameters give it.
  Scope with_defaults(const Setting& setting) {
    const bool needs_names = setting.form != Setting::Form::kNumber;
    if (needs_names && !has_defaults_) define_names(instrument_, {}, defaults_);
    has_defaults_ = has_defaults_ || needs_names;
    return {defaults_};
  }

  // Fixes the pulse's duration by a compiler flag, and returns a comment that says so.
  std::string fix_ess_pulse(const Setting& duration, const Copy& copy) {
    if (sections_.dependency.empty()) {
      Scope scope = with_defaults(duration);
      if (copy.number) scope.bindings.push_back({"i", std::int64_t{*copy.number}});
      sections_.dependency =
          fmt::format("-DESS_SOURCE_DURATION={:#}", scope.number(duration, "pulse_duration"));
    }
    return noted(duration.source.where,
                 fmt::format("McStas has no pulse_duration, so {} fixes it for all sources and parameters.",
                             sections_.dependency));
  }

  Place place_of(std::size_t index, bool sees_ray, const ComponentType* extended = nullptr) const {
    return {sees_ray, extended, copies_[index].number, [this, index](const std::string& name) {
              if (name == "myself") return copies_[index].name;
              return name == "previous" && index > 0 ? copies_[index - 1].name : name_for({name});
            }};
  }

  std::string component_text(std::size_t index) {
    const Copy& copy = copies_[index];
    const ComponentSpec& spec = *copy.spec;
    const ComponentType* type = catalogue_of(instrument_).find(spec.type);
    const Place fixed = place_of(index, false), per_ray = place_of(index, true);

    std::string text = copy.comment;
    std::string start = spec.on_cpu ? "CPU " : "";
    if (spec.split && spec.split->form == Setting::Form::kQuoted && spec.split->source.text == "auto") {
      text += noted(
          spec.split->source.where,
          fmt::format("McStas has no automatic split, so this one makes {} copies.", mcstas::kBareSplit));
      start += fmt::format("SPLIT {} ", mcstas::kBareSplit);
    } else if (spec.split) {
      start += fmt::format("SPLIT {} ", number_text(*spec.split, names_, fixed));
    }
    std::vector<std::string> arguments;
    for (const NamedSetting& parameter : spec.parameters) {
      if (is_ess_pulse(spec.type, parameter.name)) {
        text += fix_ess_pulse(parameter.value, copy);
        continue;
      }
      const ParameterType* known = parameter_of(type, parameter.name);
      if (known != nullptr && known->mcstas_lacks) {
        text += noted(
            parameter.value.source.where,
            fmt::format("McStas has no parameter '{}', so only psim can run this file.", parameter.name));
      }
      if (parameter.name == "material_string" && ncrystal::is_configuration(parameter.value.source.text)) {
        text += noted(parameter.value.source.where,
                      "McStas's volumes cannot name an NCrystal material, so only psim can run this file.");
      }
      arguments.push_back(parameter.name + '=' + argument_text(copy, parameter, known, fixed));
    }
    if (type != nullptr) add_required_defaults(spec, *type, arguments);
    text += filled_lines(fmt::format("{}COMPONENT {} = {}(", start, copy.name, spec.type), arguments) + ")\n";
    if (spec.when) text += fmt::format("WHEN ({})\n", as_one_line(names_.translated(*spec.when, per_ray)));
    text += fmt::format("AT {} {}\n", triple(spec.at, fixed), frame(spec.relative, index));
    if (spec.rotated_relative || !std::ranges::all_of(spec.rotated, is_zero)) {
      text += fmt::format("ROTATED {} {}\n", triple(spec.rotated, fixed),
                          frame(spec.rotated_relative.value_or(spec.relative), index));
    }
    if (!spec.group.empty())
      text += fmt::format("GROUP {}{}\n", spec.group, is_mcstas_keyword(spec.group) ? "_" : "");
    if (spec.extend) {
      Words code = names_.translated(*spec.extend, place_of(index, true, type));
      end_statement(code);
      text += code_block("EXTEND", as_lines(code));
    }
    for (const JumpSpec& jump : spec.jumps) {
      text += fmt::format("JUMP {} ", jump_target(jump.to));
      text += jump.iterate ? fmt::format("ITERATE {}\n", number_text(*jump.iterate, names_, fixed))
                           : fmt::format("WHEN ({})\n", as_one_line(names_.translated(*jump.when, per_ray)));
    }
    return text + metadata_text(instrument_, spec.name);
  }

  std::string argument_text(const Copy& copy, const NamedSetting& parameter, const ParameterType* known,
                            const Place& place) {
    const Setting& value = parameter.value;
    if (value.form == Setting::Form::kQuoted && (known == nullptr || takes_text(known->domain))) {
      const bool names_uservar =
          parameter.name.starts_with("user") && !parameter.name.starts_with("username");
      return c_string(names_uservar ? names_.uservar(value.source.text) : value.source.text);
    }
    if (value.form != Setting::Form::kList) return number_text(value, names_, place);
    std::vector<std::string> elements;
    elements.reserve(value.elements.size());
    for (const Setting& element : value.elements) elements.push_back(number_text(element, names_, place));
    const auto is_number = [](const Setting& element) { return element.form == Setting::Form::kNumber; };
    if (std::ranges::all_of(value.elements, is_number)) {
      return fmt::format("{{{}}}", fmt::join(elements, ", "));
    }
    // Between braces McStas reads only numbers.
    std::string array = fmt::format("psim_{}_{}", copy.name, parameter.name);
    sections_.declare += fmt::format("double {}[{}];\n", array, elements.size());
    for (std::size_t i = 0; i < elements.size(); ++i) {
      sections_.initialize += fmt::format("{}[{}] = {};\n", array, i, elements[i]);
    }
    return array;
  }

  std::string triple(const std::array<Setting, 3>& settings, const Place& place) const {
    return fmt::format("({}, {}, {})", number_text(settings[0], names_, place),
                       number_text(settings[1], names_, place), number_text(settings[2], names_, place));
  }

  std::string name_for(const Reference& reference) const {
    const auto found = renamed_.find(reference.name);
    return found == renamed_.end() ? reference.name : found->second;
  }

  static std::string with_steps(const char* keyword, int steps) {
    return steps == 1 ? keyword : fmt::format("{}({})", keyword, steps);
  }

  std::string frame(const Reference& reference, std::size_t index) const {
    if (reference.name == "absolute") return "ABSOLUTE";
    if (reference.name != "previous") return "RELATIVE " + name_for(reference);
    return index == 0 ? "ABSOLUTE" : "RELATIVE " + with_steps("PREVIOUS", reference.steps);
  }

  std::string jump_target(const Reference& to) const {
    if (to.name == "previous") return with_steps("PREVIOUS", to.steps);
    if (to.name == "next") return with_steps("NEXT", to.steps);
    return to.name == "myself" ? "MYSELF" : name_for(to);
  }

  const Instrument& instrument_;
  const Names& names_;
  Sections& sections_;
  std::vector<Copy> copies_;
  std::map<std::string, std::string> renamed_;
  script::Program defaults_{
      script::Program::Options{.particle = instrument_.particle, .mcstas_rules = instrument_.mcstas_rules}};
  bool has_defaults_ = false;
};

}  // namespace

std::string trace_text(const Instrument& instrument, const Names& names, Sections& sections) {
  return TraceWriter(instrument, names, sections).text();
}

std::string number_text(const Setting& setting, const Names& names, const Place& place) {
  if (setting.form == Setting::Form::kNumber) return shortest_text(setting.number);
  const Words words = names.translated(setting.source, place);
  const bool has_comma = find_outside_brackets(words, ",") < words.size();
  return has_comma ? fmt::format("({})", as_one_line(words)) : as_one_line(words);
}

std::string noted(const Location& where, const std::string& message) {
  warn(where, message);
  return fmt::format("// {}\n", boost::replace_all_copy(message, "\n", " "));
}

std::string code_block(std::string_view keyword, const std::string& code) {
  return code.empty() ? "" : fmt::format("{}\n%{{\n{}%}}\n", keyword, mcstas::escaped_code(code));
}

std::string metadata_text(const Instrument& instrument, const std::string& component) {
  std::string text;
  for (const Metadata& metadata : instrument.metadata) {
    if (metadata.component != component) continue;
    text += fmt::format("METADATA {} {}\n%{{\n{}{}%}}\n", c_string(metadata.type), c_string(metadata.name),
                        mcstas::escaped_text(metadata.text), metadata.text.ends_with('\n') ? "" : "\n");
  }
  return text;
}

}  // namespace psim::exporter
