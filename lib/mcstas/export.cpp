#include "lib/mcstas/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "lib/components/arguments.hpp"
#include "lib/mcstas/export_trace.hpp"
#include "lib/script/program.hpp"

namespace psim::exporter {
namespace {

constexpr int kStringRoom = 16384;  // as in McStas's components

Words joined_scripts(const std::vector<script::Source>& parts) {
  Words all;
  for (const script::Source& part : parts) {
    Words words = words_of(part.text + '\n');
    end_statement(words);
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

std::string instrument_identifier(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const bool is_usable = !name.empty() && std::isdigit(name[0]) == 0 && !is_mcstas_keyword(name);
  return is_usable ? name : "psim_" + name;
}

// The options that ask of mcrun what the file asks of psim.
std::string mcrun_options(const Instrument& instrument, std::vector<std::string>& notes) {
  const Location file{instrument.sources.at(0).path};
  std::string options;
  bool gravity = instrument.gravity;
  for (const RunSetting& setting : instrument.run) {
    if (setting.option == "gravity") {
      gravity = setting.value == "true";
    } else if (setting.option == "ncount" || setting.option == "seed") {
      options += fmt::format(" --{}={}", setting.option, setting.value);
    } else {
      notes.push_back(noted(setting.where, fmt::format("McStas has no option '{}'.", setting.option)));
    }
  }
  if (gravity) options += " --gravitation";
  if (!options.empty()) {
    notes.push_back(noted(file, fmt::format("an .instr file holds no options. Give mcrun{}.", options)));
  }
  for (const std::string& folder : instrument.data_folders) {
    notes.push_back(
        noted(file, fmt::format("McStas seeks no data in {}. Copy the files here.", c_string(folder))));
  }
  return options;
}

// In the layout that McStas's documentation tools read.
std::string heading_comment(const Instrument& instrument, const Names& names) {
  std::string text = fmt::format("Instrument: {}\n\n%D\n{}\n\n%P\n", instrument.name, instrument.description);
  for (const Parameter& parameter : instrument.parameters) {
    text += fmt::format("{}: [{}] {}\n", names.parameter(parameter.name),
                        parameter.unit.empty() ? "1" : parameter.unit, parameter.doc);
  }
  text += "\n%E";
  boost::replace_all(text, "*/", "* /");
  boost::replace_all(text, "\n", "\n* ");
  boost::replace_all(text, " \n", "\n");
  return fmt::format("/*\n* {}\n*/\n", text);
}

const char* c_type_of(const Parameter& parameter) {
  return parameter.type == Parameter::Type::kInt ? "int" : "double";
}

std::string parameter_list(const Instrument& instrument, const Names& names) {
  std::vector<std::string> entries;
  for (const Parameter& parameter : instrument.parameters) {
    const bool is_text = parameter.type == Parameter::Type::kString;
    std::string entry = fmt::format("\n    {} {}", is_text ? "string" : c_type_of(parameter),
                                    names.parameter(parameter.name));
    if (!parameter.unit.empty()) entry += '/' + c_string(parameter.unit);
    if (const auto& value = parameter.default_value) {
      entry += '=' + (is_text ? c_string(std::get<std::string>(*value)) : show(*value));
    }
    entries.push_back(entry);
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

void add_parameters(const Instrument& instrument, const Names& names, Sections& sections) {
  for (const Parameter& parameter : instrument.parameters) {
    const std::string& name = names.parameter(parameter.name);
    const auto check = [&](const std::optional<double>& limit, char beyond, const char* bound) {
      if (!limit) return;
      sections.initialize +=
          fmt::format("if ({0} {1} {2}) exit(fprintf(stderr, \"{0} must be {3} {2}.\\n\"));\n", name, beyond,
                      *limit, bound);
    };
    check(parameter.min, '<', "at least");
    check(parameter.max, '>', "at most");

    const std::optional<std::string> copy = names.global(parameter.name);
    if (!copy) continue;
    if (parameter.type == Parameter::Type::kString) {
      sections.declare += fmt::format("char {}[{}];\n", *copy, kStringRoom);
      sections.initialize += fmt::format("strncpy({}, {}, {});\n", *copy, name, kStringRoom - 1);
    } else {
      sections.declare += fmt::format("{} {};\n", c_type_of(parameter), *copy);
      sections.initialize += fmt::format("{} = {};\n", *copy, name);
    }
  }
}

// Puts each variable after those it mentions, and after the setup if it needs that.
class VariableWriter {
 public:
  VariableWriter(const Instrument& instrument, const Names& names)
      : names_(names), texts_(names.by_setup().texts) {
    for (const Parameter& parameter : instrument.parameters) {
      if (parameter.type == Parameter::Type::kString) texts_.insert(parameter.name);
    }
    for (const NamedSetting& variable : instrument.variables) waiting_.push_back(&variable);
    std::set<std::string> unknown = names.by_setup().names;
    for (const NamedSetting& variable : instrument.variables) unknown.insert(variable.name);
    before_setup = write_ready(unknown);
    for (const std::string& name : names.by_setup().names) unknown.erase(name);
    after_setup = write_ready(unknown);
    if (waiting_.empty()) return;
    throw InputError(
        waiting_.front()->value.source.where,
        fmt::format("'{}' needs variables that form a cycle. Give one of them a value of its own.",
                    waiting_.front()->name));
  }

  std::string declarations, before_setup, after_setup;

 private:
  std::string write_ready(std::set<std::string>& unknown) {
    const auto is_ready = [&](const NamedSetting* variable) {
      const std::vector<std::string> mentioned = script::names_in(variable->value.source);
      return std::none_of(mentioned.begin(), mentioned.end(),
                          [&](const std::string& name) { return unknown.contains(name); });
    };
    std::string code;
    for (auto next = waiting_.begin();
         (next = std::find_if(waiting_.begin(), waiting_.end(), is_ready)) != waiting_.end();) {
      code += write(**next);
      unknown.erase((*next)->name);
      waiting_.erase(next);
    }
    return code;
  }

  std::string write(const NamedSetting& variable) {
    const std::string name = *names_.global(variable.name);
    const bool is_text = gives_text(words_of(variable.value.source.text));
    if (is_text) texts_.insert(variable.name);
    declarations +=
        is_text ? fmt::format("char {}[{}];\n", name, kStringRoom) : fmt::format("double {};\n", name);
    const std::string value = number_text(variable.value, names_, {});
    return is_text ? fmt::format("strncpy({}, {}, {});\n", name, value, kStringRoom - 1)
                   : fmt::format("{} = {};\n", name, value);
  }

  // A string is a literal, a name, a call, or a choice between strings.
  bool gives_text(WordSpan words) const {
    if (words.empty()) return false;
    if (const std::size_t colon = find_outside_brackets(words, ":"); colon < words.size()) {
      return gives_text(words.subspan(colon + 1));
    }
    if (words[0].text == "(")
      return skip_group(words, 0) == words.size() && gives_text(words.subspan(1, words.size() - 2));
    if (words.back().kind == script::Token::kString) return true;
    const bool is_call = words.size() > 1 && words[1].text == "(" && skip_group(words, 1) == words.size();
    return (words.size() == 1 || is_call) && texts_.contains(words[0].text);
  }

  const Names& names_;
  std::set<std::string> texts_;
  std::vector<const NamedSetting*> waiting_;
};

struct ExportedUservars {
  std::string declarations;  // for USERVARS
  std::string clearing;      // a first component, for those that become globals
};

ExportedUservars export_uservars(const Instrument& instrument, const Names& names, Sections& sections) {
  ExportedUservars result;
  for (const script::Source& entry : instrument.uservars) {
    for (const Uservar& uservar : uservars_in(names.translated(entry, {.sees_ray = true}))) {
      if (uservar.is_plain_number) {
        result.declarations += uservar.declaration + ";\n";
        continue;
      }
      sections.declare +=
          noted(entry.where, fmt::format("McStas's rays cannot carry '{}', so it is a global there. "
                                         "The copies of a split share it, and it needs a CPU.",
                                         uservar.declaration));
      sections.declare += uservar.declaration + ";\n";
      result.clearing += fmt::format("memset(&{0}, 0, sizeof {0});\n", uservar.name);
    }
  }
  if (!result.clearing.empty()) {
    result.clearing =
        "\nCOMPONENT psim_start = Arm()\nAT (0, 0, 0) ABSOLUTE\n" + code_block("EXTEND", result.clearing);
  }
  return result;
}

}  // namespace
}  // namespace psim::exporter

namespace psim {

std::string export_mcstas(const Instrument& instrument) {
  using namespace exporter;
  const Words setup_words = joined_scripts(instrument.setup);
  const Names names(instrument, split_setup(setup_words).declared);
  const Sections setup = split_setup(names.translated(setup_words, {}));
  const VariableWriter variables(instrument, names);

  std::vector<std::string> notes;
  Sections sections{.declare = "#include <stdbool.h>\n"};
  if (mcrun_options(instrument, notes).ends_with("--gravitation")) {
    sections.initialize =
        "if (!mcgravitation) fprintf(stderr, \"Warning: this instrument needs gravity.\\n\");\n";
  }
  add_parameters(instrument, names, sections);
  sections.declare += variables.declarations + setup.declare;
  sections.initialize += variables.before_setup + setup.initialize + variables.after_setup;
  const ExportedUservars uservars = export_uservars(instrument, names, sections);
  const std::string trace = uservars.clearing + trace_text(instrument, names, sections);

  std::vector<std::string> parts = {
      fmt::format("{}{}DEFINE INSTRUMENT {}({})\n", heading_comment(instrument, names), fmt::join(notes, ""),
                  instrument_identifier(instrument.name), parameter_list(instrument, names)),

      code_block("DECLARE", sections.declare),
      code_block("USERVARS", uservars.declarations),
      code_block("INITIALIZE", sections.initialize),
      "TRACE\n" + trace + metadata_text(instrument, ""),  // McStas takes it only after a component
      code_block("FINALLY", as_lines(names.translated(joined_scripts(instrument.finally), {}))),
      "END\n"};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace psim
