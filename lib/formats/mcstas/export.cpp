#include "lib/formats/mcstas/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "lib/base/message_scope.hpp"
#include "lib/chain/names.hpp"
#include "lib/components/arguments.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/formats/dialect_defaults.hpp"
#include "lib/formats/mcstas/export_check.hpp"
#include "lib/formats/mcstas/export_declarations.hpp"
#include "lib/formats/mcstas/export_fields.hpp"
#include "lib/formats/mcstas/export_trace.hpp"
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
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const bool is_usable = !name.empty() && std::isdigit(name[0]) == 0 && !is_mcstas_keyword(name);
  return is_usable ? name : "psim_" + name;
}

// Returns the instrument with its setup and finally in plain C, and with the gravity that [run] chooses.
Instrument spelt_out(Instrument instrument) {
  for (const RunSetting& setting : instrument.run) {
    if (setting.option == "gravity") instrument.gravity = setting.value == "true";
  }
  if (instrument.mcstas_rules) return instrument;
  for (std::vector<script::Source>* scripts : {&instrument.setup, &instrument.finally}) {
    for (script::Source& source : *scripts) source.text = script::with_real_fractions(source.text);
  }
  return instrument;
}

// Returns comments on how to ask of mcrun what the file asks of psim.
std::vector<std::string> notes_on_options(const Instrument& instrument) {
  std::vector<std::string> notes;
  const Location file{instrument.sources.at(0).path};
  std::string options;
  for (const RunSetting& setting : instrument.run) {
    if (setting.option == "ncount" || setting.option == "seed") {
      options += fmt::format(" --{}={}", setting.option, setting.value);
    } else if (setting.option != "gravity") {
      notes.push_back(noted(setting.where, fmt::format("McStas has no option '{}'.", setting.option)));
    }
  }
  if (!options.empty()) {
    notes.push_back(noted(file, fmt::format("an .instr file holds no options. Give mcrun{}.", options)));
  }
  for (const std::string& folder : instrument.data_folders) {
    notes.push_back(
        noted(file, fmt::format("McStas seeks no data in {}. Copy the files here.", c_string(folder))));
  }
  return notes;
}

// The comment has the layout that McStas's documentation tools read.
std::string heading_comment(const Instrument& instrument, const Names& names) {
  std::string text = fmt::format("{}Instrument: {}\n\n%D\n{}\n\n%P\n",
                                 instrument.particle == Particle::kXray ? "McXtrace " : "", instrument.name,
                                 instrument.description);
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

// This writes the setup, with the variables computed between its pieces. The variables' order and types
// follow from what the pieces declare, which only the compiler can tell.
class SetupWriter {
 public:
  SetupWriter(const Instrument& instrument, const Names& names)
      : instrument_(instrument),
        names_(names),
        compiled_(
            {.particle = instrument.particle, .runs_setup = false, .mcstas_rules = instrument.mcstas_rules}) {
    for (const Parameter& parameter : instrument.parameters) {
      script::Value value = 0.0;
      if (parameter.type == Parameter::Type::kInt) value = std::int64_t{0};
      if (parameter.type == Parameter::Type::kString) value = "";
      add_global(parameter.name, value, parameter.where);
    }
  }

  void add_to(Sections& sections) {
    const MessageScope quiet(true);
    define_in_order(instrument_, {[&](const std::string& name) { return compiled_.knows(name); },
                                  [&](const NamedSetting& variable) { add_variable(variable, sections); },
                                  [&](const script::Source& piece) { add_piece(piece); }});
    const Sections setup = split_setup(words_, globals_);
    sections.declare += setup.declare;
    sections.initialize += setup.initialize;
  }

 private:
  void add_global(const std::string& name, const script::Value& value, const Location& where) {
    compiled_.define(name, value, where);
    // Under McStas's rules, another declaration of the global has no effect.
    if (const auto global = names_.global(name); global && !instrument_.mcstas_rules)
      globals_.insert(*global);
  }

  void append(const Words& words) { words_.insert(words_.end(), words.begin(), words.end()); }

  void add_piece(const script::Source& piece) {
    // Without variables there is nothing to order, and C that psim cannot compile is converted too.
    if (!instrument_.variables.empty()) compiled_.run_setup(piece, &piece != &instrument_.setup.back());
    append(names_.translated(joined_scripts({piece}), {}));
  }

  void add_variable(const NamedSetting& variable, Sections& sections) {
    const Setting& setting = variable.value;
    const std::string name = *names_.global(variable.name);
    const bool is_text = setting.form != Setting::Form::kNumber &&
                         std::holds_alternative<std::string>(compiled_.evaluate(setting.source));
    add_global(variable.name, is_text ? script::Value("") : script::Value(0.0), setting.source.where);
    sections.declare += global_declaration(name, "double", is_text);
    append(words_of(assignment_text(name, number_text(setting, names_, {}), is_text)));
  }

  const Instrument& instrument_;
  const Names& names_;
  script::Program compiled_;
  std::set<std::string> globals_;  // These are the names that McStas gets.
  Words words_;
};

struct ExportedUservars {
  std::string declarations;  // These go into USERVARS.
  std::string clearing;      // This first component clears the uservars that become globals.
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

// McStas needs a Union_init before all of Union's components, and a Union_stop after them.
std::string with_union_bounds(const Instrument& instrument, std::string trace) {
  const auto has = [&](std::string_view type) {
    return std::ranges::count(instrument.components, type, &ComponentSpec::type) > 0;
  };
  if (!has("Union_master")) return trace;
  if (!has("Union_init")) trace.insert(0, "\nCOMPONENT init = Union_init()\nAT (0, 0, 0) ABSOLUTE\n");
  if (!has("Union_stop")) trace += "\nCOMPONENT psim_stop = Union_stop()\nAT (0, 0, 0) ABSOLUTE\n";
  return trace;
}

}  // namespace
}  // namespace psim::exporter

namespace psim {

std::string export_mcstas(const Instrument& original) {
  using namespace exporter;
  const Instrument instrument = spelt_out(with_mcstas_precession(with_dialect_defaults(original)));
  for (const ComponentSpec& spec : instrument.components) {
    if (!instrument.mcstas_rules && (spec.type == "Powder1" || spec.type == "Sans_spheres"))
      warn(spec.where,
           fmt::format("in an .instr file {} scatters every ray, and has no direct beam.", spec.type));
  }
  if (instrument.particle == Particle::kXray && !instrument.mcstas_rules) {
    warn({instrument.sources.at(0).path},
         "McXtrace takes a material only as a table, such as \"Rh.txt\" for \"Rh\", and many of its "
         "types give other results than psim's: see docs/xrays.md.");
  }
  const Names names(instrument, split_setup(joined_scripts(instrument.setup)).declared);

  const std::vector<std::string> notes = notes_on_options(instrument);
  Sections sections{.declare = "#include <stdbool.h>\n",
                    .initialize = instrument.gravity ? "mcgravitation = 1;\n" : ""};
  add_parameters(instrument, names, sections);
  SetupWriter(instrument, names).add_to(sections);
  const ExportedUservars uservars = export_uservars(instrument, names, sections);
  const std::string trace =
      with_union_bounds(instrument, uservars.clearing + trace_text(instrument, names, sections));
  // For built-in types, the setup already has all that these flags define.
  if (std::ranges::any_of(instrument.components, [&](const ComponentSpec& spec) {
        const ComponentType* type = catalogue_of(instrument).find(spec.type);
        return type == nullptr || type->compiled;
      })) {
    for (const script::Source& flags : instrument.dependencies) sections.dependency += ' ' + flags.text;
  }

  std::vector<std::string> parts = {
      fmt::format("{}{}DEFINE INSTRUMENT {}({})\n", heading_comment(instrument, names), fmt::join(notes, ""),
                  instrument_identifier(instrument.name), parameter_list(instrument, names)),
      sections.dependency.empty() ? "" : fmt::format("DEPENDENCY \"{}\"\n", sections.dependency),
      code_block("DECLARE", sections.declare),
      code_block("USERVARS", uservars.declarations),
      code_block("INITIALIZE", sections.initialize),
      "TRACE\n" + trace + metadata_text(instrument, ""),  // McStas takes METADATA only after a component.
      code_block("FINALLY", as_lines(names.translated(joined_scripts(instrument.finally), {}))),
      "END\n"};
  std::erase(parts, "");
  std::string text = fmt::format("{}", fmt::join(parts, "\n"));
  check_export(instrument, names, text);
  return text;
}

}  // namespace psim
