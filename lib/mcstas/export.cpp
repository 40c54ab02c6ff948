#include "lib/mcstas/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "lib/chain/names.hpp"
#include "lib/components/arguments.hpp"
#include "lib/instrument/dialect_defaults.hpp"
#include "lib/mcstas/export_declarations.hpp"
#include "lib/mcstas/export_fields.hpp"
#include "lib/mcstas/export_trace.hpp"
#include "lib/script/program.hpp"

namespace psim::exporter {
namespace {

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

std::string global_declaration(const std::string& name, const char* number_type, bool is_text) {
  return is_text ? fmt::format("char {}[{}];\n", name, kStringRoom)
                 : fmt::format("{} {};\n", number_type, name);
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
    const bool is_text = parameter.type == Parameter::Type::kString;
    sections.declare += global_declaration(*copy, c_type_of(parameter), is_text);
    sections.initialize += assignment_text(*copy, name, is_text);
  }
}

// The setup, with the variables computed between its pieces.
class SetupWriter {
 public:
  SetupWriter(const Instrument& instrument, const Names& names)
      : instrument_(instrument), names_(names), texts_(names.by_setup().texts) {
    for (const Parameter& parameter : instrument.parameters) {
      if (parameter.type == Parameter::Type::kString) texts_.insert(parameter.name);
      note_global(parameter.name);
    }
  }

  void add_to(Sections& sections) {
    const script::Program library({});
    define_in_order(instrument_,
                    {[&](const std::string& name) { return known_.contains(name) || library.knows(name); },
                     [&](const NamedSetting& variable) { add_variable(variable, sections); },
                     [&](const script::Source& piece) { add_piece(piece); }});
    const Sections setup = split_setup(words_, globals_);
    sections.declare += setup.declare;
    sections.initialize += setup.initialize;
  }

 private:
  void note_global(const std::string& name) {
    known_.insert(name);
    // Under McStas's rules, another declaration of it has no effect.
    if (const auto global = names_.global(name); global && !instrument_.mcstas_rules)
      globals_.insert(*global);
  }

  void append(const Words& words) { words_.insert(words_.end(), words.begin(), words.end()); }

  void add_piece(const script::Source& piece) {
    const Words words = joined_scripts({piece});
    known_.merge(split_setup(words).declared.names);
    append(names_.translated(words, {}));
  }

  void add_variable(const NamedSetting& variable, Sections& sections) {
    const std::string name = *names_.global(variable.name);
    const bool is_text = gives_text(words_of(variable.value.source.text));
    if (is_text) texts_.insert(variable.name);
    note_global(variable.name);
    sections.declare += global_declaration(name, "double", is_text);
    append(words_of(assignment_text(name, number_text(variable.value, names_, {}), is_text)));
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

  const Instrument& instrument_;
  const Names& names_;
  std::set<std::string> known_, texts_;  // by psim's names
  std::set<std::string> globals_;        // by McStas's
  Words words_;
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

std::string export_mcstas(const Instrument& original) {
  using namespace exporter;
  const Instrument instrument = with_mcstas_precession(with_dialect_defaults(original));
  const Names names(instrument, split_setup(joined_scripts(instrument.setup)).declared);

  std::vector<std::string> notes;
  Sections sections{.declare = "#include <stdbool.h>\n"};
  if (mcrun_options(instrument, notes).ends_with("--gravitation")) {
    sections.initialize =
        "if (!mcgravitation) fprintf(stderr, \"Warning: this instrument needs gravity.\\n\");\n";
  }
  add_parameters(instrument, names, sections);
  SetupWriter(instrument, names).add_to(sections);
  const ExportedUservars uservars = export_uservars(instrument, names, sections);
  const std::string trace = uservars.clearing + trace_text(instrument, names, sections);

  std::vector<std::string> parts = {
      fmt::format("{}{}DEFINE INSTRUMENT {}({})\n", heading_comment(instrument, names), fmt::join(notes, ""),
                  instrument_identifier(instrument.name), parameter_list(instrument, names)),
      sections.dependency.empty() ? "" : fmt::format("DEPENDENCY \"{}\"\n", sections.dependency),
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
