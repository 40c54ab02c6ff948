#include "lib/formats/comp/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>

#include "lib/formats/mcstas/code_block.hpp"
#include "lib/formats/mcstas/header_comment.hpp"
#include "lib/formats/mcstas/token_stream.hpp"

namespace psim::mcstas {
namespace {

using compiled::Code;
using compiled::Definition;
using compiled::ParameterDefinition;

constexpr std::pair<const char*, Code Definition::*> kSections[] = {{"SHARE", &Definition::share},
                                                                    {"USERVARS", &Definition::uservars},
                                                                    {"DECLARE", &Definition::declare},
                                                                    {"INITIALIZE", &Definition::initialize},
                                                                    {"INITIALISE", &Definition::initialize},
                                                                    {"TRACE", &Definition::trace},
                                                                    {"SAVE", &Definition::save},
                                                                    {"FINALLY", &Definition::finally},
                                                                    {"MCDISPLAY", &Definition::display},
                                                                    {"DISPLAY", &Definition::display}};

class DefinitionReader {
 public:
  DefinitionReader(const script::Source& text, SourceFiles& files, const FindType& find_type)
      : files_(files), find_type_(find_type), words_(text, files), header_(read_header_comment(text.text)) {}

  Definition read() {
    const Location where = words_.peek().where;
    words_.expect("DEFINE");
    words_.expect("COMPONENT");
    const std::string name = words_.expect(Word::kName, "the type's name").text;
    if (accept_inherit()) type_ = parent();
    type_.name = name;
    type_.where = where;
    type_.summary = header_.summary.empty() ? "A component from " + where.file : header_.summary;
    while (!words_.accept("END")) read_part();
    // McXtrace reads each line of DECLARE by itself, so its own files end some declarations with a comma.
    static const std::regex kEndsWithComma(
        R"((^|\n)([ \t]{0,99}double[ \t]{1,99}\w{1,99}[ \t]{0,99}),(?=[ \t\r]{0,99}\n[ \t]{0,99}double[ \t]{1,99}\w{1,99}[ \t]{0,99};))");
    for (script::Source& piece : type_.declare)
      piece.text = std::regex_replace(piece.text, kEndsWithComma, "$1$2;");
    type_.share.insert(type_.share.end(), libraries_.begin(), libraries_.end());
    return std::move(type_);
  }

 private:
  bool accept_inherit() { return words_.accept("INHERIT") || words_.accept("COPY"); }

  const Definition& parent() {
    const Word name = words_.expect(Word::kName, "the type to inherit from");
    return find_type_(name.text, name.where);
  }

  void read_part() {
    for (const auto& [keyword, section] : kSections) {
      if (words_.accept(keyword)) return read_section(section);
    }
    if (words_.at("DEFINITION") || words_.at("SETTING"))
      return read_parameters(words_.take().is("DEFINITION"));
    if (words_.at("OUTPUT") || words_.at("PRIVATE") || words_.at("STATE") || words_.at("POLARISATION")) {
      // All that DECLARE has belongs to one component here, so these lists of McStas 2 say nothing new.
      words_.take();
      words_.expect("PARAMETERS");
      words_.expect("(");
      while (!words_.accept(")")) {
        if (words_.take().kind == Word::kEnd) words_.fail_expecting("')'");
      }
    } else if (words_.accept("NOACC")) {
      type_.is_noacc = true;
    } else if (words_.accept("DEPENDENCY")) {
      const Word flags = words_.expect(Word::kString, "compiler flags in quotes");
      type_.dependencies.push_back({flags.unquoted(), flags.where});
    } else if (words_.accept("SHELL")) {
      warn_of_shell(words_.expect(Word::kString, "a command in quotes"));
    } else if (words_.accept("CATEGORY")) {
      words_.expect_label("the category");
    } else if (words_.accept("METADATA")) {
      words_.expect_label("the metadata's type");
      words_.expect_label("the metadata's name");
      words_.expect(Word::kBlock, "%{");
    } else {
      words_.fail_expecting(
          "a section such as TRACE, or END",
          {"SETTING", "SHARE", "DECLARE", "INITIALIZE", "TRACE", "SAVE", "FINALLY", "MCDISPLAY", "END"});
    }
  }

  // A section is any sequence of blocks and of other types' sections. It replaces the inherited one.
  void read_section(Code Definition::*section) {
    Code code;
    for (bool is_first = true;; is_first = false) {
      if (accept_inherit()) {
        const Code& inherited = parent().*section;
        code.insert(code.end(), inherited.begin(), inherited.end());
      } else if (words_.accept("EXTEND") || is_first || words_.peek().kind == Word::kBlock) {
        const Code own = with_included_files(words_.expect_code(), files_,
                                             section == &Definition::share ? nullptr : &libraries_);
        code.insert(code.end(), own.begin(), own.end());
      } else {
        break;
      }
    }
    type_.*section = std::move(code);
  }

  void read_parameters(bool is_definition) {
    words_.expect("PARAMETERS");
    words_.expect("(");
    while (!words_.accept(")")) {
      const Location where = words_.peek().where;
      ParameterDefinition parameter = read_parameter(is_definition);
      if (!own_parameters_.insert(parameter.name).second)
        throw InputError(where, fmt::format("the parameter '{}' is listed twice. Keep one.", parameter.name));
      if (const auto entry = header_.parameters.find(parameter.name); entry != header_.parameters.end()) {
        parameter.unit = entry->second.unit;
        parameter.doc = entry->second.doc;
      }
      std::erase_if(type_.parameters,
                    [&](const auto& inherited) { return inherited.name == parameter.name; });
      type_.parameters.push_back(std::move(parameter));
      if (!words_.at(")") && !words_.accept(",")) words_.fail_expecting("',' or ')'");
    }
  }

  // Reads `[type] name [/ "unit"] [= default]`.
  ParameterDefinition read_parameter(bool is_definition) {
    using Type = compiled::CType;
    Word name = words_.expect(Word::kName, "a parameter's name");
    std::string type;
    if (words_.at("*") || words_.peek().kind == Word::kName) {
      type = name.text + (words_.accept("*") ? "*" : "");
      name = words_.expect(Word::kName, "a parameter's name");
    }
    ParameterDefinition parameter{.name = name.text, .is_definition = is_definition};
    if (words_.accept("/")) parameter.unit = words_.expect(Word::kString, "a unit in quotes").unquoted();
    if (words_.accept("=")) parameter.default_text = read_default();
    const std::map<std::string, Type> types = {{"", is_definition ? Type::kUntyped : Type::kDouble},
                                               {"double", Type::kDouble},
                                               {"MCNUM", Type::kDouble},
                                               {"int", Type::kInt},
                                               {"string", Type::kString},
                                               {"char*", Type::kString},
                                               {"vector", Type::kVector},
                                               {"double*", Type::kVector}};
    if (!types.contains(type)) {
      throw InputError(
          name.where, fmt::format("{} {}: a component's parameter is a double, an int, a string or a vector. "
                                  "Is a comma missing?",
                                  type, name.text));
    }
    const bool has_text = type.empty() && parameter.default_text.value_or("").starts_with('"');
    parameter.type = has_text ? Type::kString : types.at(type);
    return parameter;
  }

  std::string read_default() {
    std::string text;
    for (int depth = 0; depth > 0 || !(words_.at(",") || words_.at(")"));) {
      if (words_.peek().kind == Word::kEnd || words_.peek().kind == Word::kBlock)
        words_.fail_expecting("',' or ')'");
      depth += words_.at("(") || words_.at("{") ? 1 : words_.at(")") || words_.at("}") ? -1 : 0;
      const Word word = words_.take();
      if (depth == 0 && word.kind == Word::kName && !text.empty() &&
          std::isalnum(static_cast<unsigned char>(text.back())) != 0)
        throw InputError(word.where, fmt::format("expected ',' or ')' before '{}'.", word.text));
      text += word.text;
    }
    if (text.empty()) words_.fail_expecting("a default");
    return text;
  }

  SourceFiles& files_;
  const FindType& find_type_;
  TokenStream words_;
  HeaderComment header_;
  Definition type_;
  Code libraries_;  // Other sections than SHARE have included these.
  std::set<std::string> own_parameters_;
};

}  // namespace

Definition read_component_definition(const script::Source& text, SourceFiles& files,
                                     const FindType& find_type) {
  return DefinitionReader(text, files, find_type).read();
}

}  // namespace psim::mcstas
