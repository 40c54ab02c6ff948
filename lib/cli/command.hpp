// One of psim's commands, and the words that follow its name.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cli/options.hpp"

namespace psim {

class Ranks;

struct CommandLine {
  std::vector<std::string> operands;
  std::vector<OptionValue> options;
  std::vector<std::string> passed_on;  // see Command::passes_words_on
  bool help = false;
  std::string text;  // all of it, quoted for a shell
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  double seconds_since_start() const;
};

// What a command's operands are, for the shell's completion.
enum class Operands {
  kInstrument,  // and then its parameters
  kInstrumentAlone,
  kResults,
  kExample,
  kSuite,
  kType,
  kNothing,
};

struct Command {
  std::string_view name, operands, summary;
  std::string_view example;  // what follows the name
  Options options;
  // It has one of these. The second is for commands that divide their rays over MPI ranks.
  void (*run)(const CommandLine&) = nullptr;
  void (*run_on_ranks)(const CommandLine&, const Ranks&) = nullptr;
  bool passes_words_on = false;  // those after `--` are for another program
  Operands takes = Operands::kNothing;
};

std::string quoted_for_shell(const std::string& word);

// Throws an InputError for an option that the command lacks, or one without its value.
CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words);

}  // namespace psim
