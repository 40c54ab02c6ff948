#include "lib/cli/completion.hpp"

#include <fmt/core.h>
#include <wordexp.h>

#include <algorithm>
#include <filesystem>

#include "lib/cli/shipped.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/formats/read.hpp"

namespace psim {
namespace {

using ShellWords = std::vector<std::string>;

constexpr const char* kAnyFile = "*";
constexpr const char* kInstrumentFiles = "*.@(toml|instr)";

// Splits a line as the shell would, but runs no command. The last word is being typed, so it may be empty.
// Returns no words if the line is not a plain command, as after a `>`.
ShellWords shell_words(const std::string& line) {
  wordexp_t found{};
  if (wordexp((line + "''").c_str(), &found, WRDE_NOCMD) != 0) return {};
  ShellWords words(found.we_wordv, found.we_wordv + found.we_wordc);
  wordfree(&found);
  return words;
}

const Option* option_with_value(const Command& command, const std::string& word) {
  for (const Option& option : command.options) {
    const bool is_named = word == fmt::format("--{}", option.name) ||
                          (!option.alias.empty() && word == fmt::format("--{}", option.alias)) ||
                          word == std::string{'-', option.letter};
    if (is_named && !option.is_flag()) return &option;
  }
  return nullptr;
}

Completion values_of(const Option& option) {
  if (option.value_name == "DIR") return {"/"};
  if (option.value_name == "PATH" || option.value_name == "TABLE") return {kAnyFile};
  return {"", option.choices()};
}

Completion option_names(const Command& command, const std::string& start) {
  ShellWords names{"--help"};
  for (const Option& option : command.options) {
    names.push_back(fmt::format("--{}", option.name));
    if (option.is_flag() && start.starts_with("--no")) names.push_back(fmt::format("--no-{}", option.name));
  }
  return {"", names};
}

// Returns the parameters of the instrument that the operands name.
std::vector<Parameter> parameters_among(const ShellWords& operands) {
  for (const std::string& operand : operands) {
    const std::string path = find_named_file(kExamples, operand);
    if (std::filesystem::is_regular_file(path)) return read_instrument(path).parameters;
  }
  return {};
}

// `name` is what stands before an '=' in the word that is being typed.
Completion assignments(const ShellWords& operands, const std::string& name) {
  Completion completion;
  for (const Parameter& parameter : parameters_among(operands)) {
    const std::string word = parameter.name + '=';
    const auto sets_it = [&](const std::string& operand) { return operand.starts_with(word); };
    if (name == parameter.name && parameter.type == Parameter::Type::kString) completion.files = kAnyFile;
    if (name.empty() && std::ranges::none_of(operands, sets_it)) completion.words.push_back(word);
  }
  return completion;
}

Completion next_operand(Operands takes, const ShellWords& operands) {
  if (takes == Operands::kResults) return {"*.nxs"};
  if (!operands.empty()) return takes == Operands::kInstrument ? assignments(operands, "") : Completion{};
  ShellWords types;
  switch (takes) {
    case Operands::kInstrument:
    case Operands::kInstrumentAlone: return {kInstrumentFiles, shipped_names(kExamples)};
    case Operands::kExample: return {"", shipped_names(kExamples)};
    case Operands::kSuite: return {"*.toml", shipped_names(kSuites)};
    case Operands::kType:
      for (const ComponentType* type : Catalogue::built_in().types()) types.emplace_back(type->name);
      return {"", types};
    default: return {};
  }
}

// `words` follow the command's name, and `name` is as for assignments().
Completion complete_command(const Command& command, const ShellWords& words, const std::string& name,
                            const std::string& start) {
  if (command.passes_words_on && std::ranges::count(words, "--") > 0) return {};
  const std::string& previous = name.empty() && !words.empty() ? words.back() : name;
  if (const Option* option = option_with_value(command, previous)) return values_of(*option);
  if (name.empty() && start.starts_with('-')) return option_names(command, start);

  ShellWords operands = parse_command_line(command, words).operands;
  // `psim submit` may say which command it submits.
  if (command.passes_words_on && !operands.empty() && (operands[0] == "run" || operands[0] == "sweep"))
    operands.erase(operands.begin());
  return name.empty() ? next_operand(command.takes, operands) : assignments(operands, name);
}

Completion candidates(const std::vector<Command>& commands, const ShellWords& words,
                      const std::string& start) {
  if (words.size() < 2) return {kAnyFile};
  const std::string& typed = words.back();
  if (!typed.empty() && !typed.ends_with('=')) return {};
  const bool wants_command = words.size() == 2 || (words.size() == 3 && words[1] == "help");
  Completion names;
  if (words.size() == 2 && start.starts_with('-')) names.words = {"--help", "--version"};
  for (const Command& command : commands) {
    if (wants_command) names.words.emplace_back(command.name);
    if (command.name != words[1]) continue;
    return complete_command(command, {words.begin() + 2, words.end() - 1}, typed.substr(0, typed.find('=')),
                            start);
  }
  return names;
}

}  // namespace

Completion complete(const std::vector<Command>& commands, const std::string& before,
                    const std::string& start) {
  Completion completion = candidates(commands, shell_words(before), start);
  std::erase_if(completion.words, [&](const std::string& word) { return !word.starts_with(start); });
  return completion;
}

}  // namespace psim
