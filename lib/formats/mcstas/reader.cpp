#include "lib/formats/mcstas/reader.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "lib/components/compiled/c_compiler.hpp"
#include "lib/formats/mcstas/code_block.hpp"
#include "lib/formats/mcstas/component_reader.hpp"
#include "lib/formats/mcstas/header_comment.hpp"

namespace psim::mcstas {
namespace {

// This holds the code of one DEFINE INSTRUMENT, or of all of them.
struct CodeSections {
  std::vector<script::Source> declare, uservars, initialize, save, finally;
};

void append(std::vector<script::Source>& to, const std::vector<script::Source>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// What INITIALIZE declares is local to it.
script::Source in_braces(script::Source code) {
  code.text = "{\n" + code.text + "\n}";
  --code.where.line;
  return code;
}

class InstrumentReader {
 public:
  InstrumentReader(const std::string& text, const std::string& path)
      : words_(files_.add(path, text), files_) {}

  Instrument read() {
    // The header is the first sign of whose file this is. The components may overrule it later.
    const std::string& text = instrument_.sources.at(0).text;
    const std::string_view header = std::string_view(text).substr(0, text.find("DEFINE INSTRUMENT"));
    if ((boost::icontains(header, "McXtrace") || boost::contains(header, "mxrun")) &&
        !boost::icontains(header, "neutron"))
      instrument_.particle = Particle::kXray;
    read_definition(false);
    if (const std::optional<Location> where = words_.remainder())
      warn(*where, "what follows END is not read.");
    pass_on_ess_pulse();
    instrument_.mcstas_rules = true;
    instrument_.uservars = code_.uservars;
    append(instrument_.setup, code_.declare);
    for (const script::Source& code : code_.initialize) instrument_.setup.push_back(in_braces(code));
    append(instrument_.finally, code_.save);
    append(instrument_.finally, code_.finally);
    if (instrument_.components.empty())
      throw InputError({instrument_.sources[0].path},
                       "the instrument has no components. Add a COMPONENT to TRACE.");
    return std::move(instrument_);
  }

 private:
  // The code of an included instrument comes before that of the one that includes it.
  void read_definition(bool is_included) {
    const Location where = words_.peek().where;
    words_.expect("DEFINE");
    if (words_.at("COMPONENT")) {
      throw InputError(where,
                       "this defines a component. Put it in NAME.comp, and run an instrument that uses it.");
    }
    words_.expect("INSTRUMENT");
    const std::string name = words_.expect(Word::kName, "the instrument's name").text;
    if (!headers_.contains(where.file))
      headers_[where.file] = read_header_comment(files_.text_of(where.file));
    const HeaderComment& header = headers_.at(where.file);
    if (!is_included) {
      instrument_.name = name;
      instrument_.description = header.description;
    }
    read_parameters(header, is_included);

    CodeSections own;
    while (!words_.accept("TRACE")) read_preamble(own);
    read_trace(is_included);
    if (words_.accept("SAVE")) read_statements(own.save);
    if (words_.accept("FINALLY")) read_statements(own.finally);
    if (!words_.accept("END")) {
      words_.fail_expecting("COMPONENT, FINALLY or END",
                            {"COMPONENT", "SPLIT", "REMOVABLE", "ROTATED", "GROUP", "EXTEND", "JUMP", "SAVE",
                             "FINALLY", "END"});
    }
    for (const auto section : {&CodeSections::declare, &CodeSections::uservars, &CodeSections::initialize,
                               &CodeSections::save, &CodeSections::finally}) {
      append(code_.*section, own.*section);
    }
  }

  // An included instrument adds only the parameters that are new.
  void read_parameters(const HeaderComment& header, bool is_included) {
    words_.expect("(");
    while (!words_.accept(")")) {
      Parameter parameter = read_parameter();
      if (const auto entry = header.parameters.find(parameter.name); entry != header.parameters.end()) {
        parameter.doc = entry->second.doc;
        if (parameter.unit.empty() && parameter.type != Parameter::Type::kString)
          parameter.unit = entry->second.unit;
      }
      if (parameter_names_.insert(parameter.name).second) {
        instrument_.parameters.push_back(std::move(parameter));
      } else if (!is_included) {
        throw InputError(parameter.where,
                         fmt::format("the parameter '{}' is listed twice. Keep one.", parameter.name));
      }
      if (!words_.at(")") && !words_.accept(",")) words_.fail_expecting("',' or ')'");
    }
  }

  // Reads `[type] name [/ "unit"] [= default]`.
  Parameter read_parameter() {
    Word name = words_.expect(Word::kName, "a parameter's name");
    std::string type;
    if (words_.at("*") || words_.peek().kind == Word::kName) {
      type = name.text + (words_.accept("*") ? "*" : "");
      name = words_.expect(Word::kName, "a parameter's name");
    }
    Parameter parameter{.name = name.text, .where = name.where};
    if (words_.accept("/")) parameter.unit = words_.expect(Word::kString, "a unit in quotes").unquoted();
    const bool has_default = words_.accept("=");
    if (type == "string" || type == "char*" ||
        (type.empty() && has_default && words_.peek().kind == Word::kString)) {
      parameter.type = Parameter::Type::kString;
    } else if (type == "int") {
      parameter.type = Parameter::Type::kInt;
    } else if (!type.empty() && type != "double") {
      throw InputError(name.where,
                       fmt::format("{} {}: an instrument's parameter is a double, an int or a string. "
                                   "Is a comma missing?",
                                   type, name.text));
    }
    if (has_default) parameter.default_value = read_default(parameter.type);
    return parameter;
  }

  script::Value read_default(Parameter::Type type) {
    const bool is_quoted = words_.peek().kind == Word::kString;
    std::string text = words_.at("-") || words_.at("+") ? words_.take().text : "";
    text += is_quoted ? words_.peek().unquoted() : words_.peek().text;
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const bool is_number = !text.empty() && *end == '\0' &&
                           std::abs(number) < (type == Parameter::Type::kInt ? 0x1p31 : HUGE_VAL);
    if (type == Parameter::Type::kString ? !is_quoted && !is_number && text != "NULL" : !is_number)
      words_.fail_expecting(type == Parameter::Type::kString ? "a string in quotes"
                                                             : "a plain number as the default");
    words_.take();
    if (type == Parameter::Type::kString) return text;
    return type == Parameter::Type::kInt ? script::Value(static_cast<std::int64_t>(number)) : number;
  }

  void read_preamble(CodeSections& own) {
    if (words_.accept("DECLARE")) {
      append(own.declare, declarations_in(words_.expect_code(), files_));
    } else if (words_.accept("USERVARS")) {
      read_statements(own.uservars);
    } else if (words_.accept("INITIALIZE") || words_.accept("INITIALISE")) {
      read_statements(own.initialize);
    } else if (words_.accept("DEPENDENCY")) {
      read_dependency(words_.expect(Word::kString, "compiler flags in quotes"));
    } else if (words_.at("SHELL")) {
      skip_shell();
    } else if (!accept_search_or_metadata()) {
      words_.fail_expecting("DECLARE, USERVARS, INITIALIZE or TRACE",
                            {"DECLARE", "USERVARS", "INITIALIZE", "TRACE", "DEPENDENCY", "SEARCH"});
    }
  }

  void read_trace(bool is_included) {
    for (;;) {
      if (components_.at_component()) {
        components_.read_component(is_included);
      } else if (words_.at("DEFINE")) {
        if (++depth_ > kDeepestDefinition) {
          throw InputError(
              words_.peek().where,
              fmt::format("instruments may be nested {} deep. Is an END missing?", kDeepestDefinition));
        }
        read_definition(true);
        --depth_;
      } else if (!accept_search_or_metadata()) {
        return;
      }
    }
  }

  bool accept_search_or_metadata() {
    if (words_.accept("METADATA")) {
      components_.read_metadata("");
    } else if (!words_.accept("SEARCH")) {
      return false;
    } else if (words_.at("SHELL")) {
      skip_shell();
    } else {
      instrument_.data_folders.push_back(words_.expect(Word::kString, "a folder in quotes").unquoted());
    }
    return true;
  }

  void read_statements(std::vector<script::Source>& section) {
    if (const auto code = statements_in(words_.expect_code(), files_)) section.push_back(*code);
  }

  void skip_shell() {
    words_.expect("SHELL");
    warn_of_shell(words_.expect(Word::kString, "a command in quotes"));
  }

  void read_dependency(const Word& flags) {
    // The scripts see the macros too. The compiler warns of whatever else the flags have.
    std::istringstream list(flags.unquoted());
    for (std::string flag; list >> flag;) {
      if (!flag.starts_with("-D")) continue;
      const std::size_t equals = flag.find('=');
      const std::string value = equals == std::string::npos ? "1" : flag.substr(equals + 1);
      const std::string name = flag.substr(2, equals - 2);
      instrument_.setup.push_back(
          {fmt::format("#define {} {}", name,
                       compiled::expand_dependency(value, flags.where, resources_of(instrument_.particle))),
           flags.where});
      const bool adjusts_pulse = name == "ADJUSTABLE_ESS_PULSE";
      if (adjusts_pulse)
        instrument_.setup.push_back(
            {"#define ESS_SOURCE_DURATION INSTRUMENT_GETPAR(pulse_duration)", flags.where});
      if (adjusts_pulse || name == "ESS_SOURCE_DURATION") ess_pulse_ = {"ESS_SOURCE_DURATION", flags.where};
    }
    instrument_.dependencies.push_back({flags.unquoted(), flags.where});
  }

  // McStas takes the duration from a compiler flag, and psim from a parameter.
  void pass_on_ess_pulse() {
    for (ComponentSpec& spec : instrument_.components) {
      if (!ess_pulse_ || spec.type != "ESS_butterfly") continue;
      spec.parameters.push_back(
          {"pulse_duration", {.form = Setting::Form::kExpression, .source = *ess_pulse_}});
    }
  }

  static constexpr int kDeepestDefinition = 100;

  std::optional<script::Source> ess_pulse_;
  Instrument instrument_;
  std::set<std::string> parameter_names_;
  std::map<std::string, HeaderComment> headers_;  // The keys are the files' paths.
  SourceFiles files_{instrument_};
  TokenStream words_;
  ComponentReader components_{words_, files_, instrument_, parameter_names_};
  CodeSections code_;
  int depth_ = 0;
};

}  // namespace
}  // namespace psim::mcstas

namespace psim {

Instrument parse_mcstas_instrument(const std::string& text, const std::string& path) {
  return mcstas::InstrumentReader(text, path).read();
}

}  // namespace psim
