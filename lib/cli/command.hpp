// This file describes a command of psim, and parses the words that follow its name.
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
  std::vector<std::string> passed_on;  // These words follow `--`; see Command::passes_words_on.
  bool help = false;
  std::vector<std::string> words;  // These follow the name of the command.
  std::string text;                // This is the whole line, quoted for a shell.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  double seconds_since_start() const;
};

// This tells the shell's completion what a command's operands are.
enum class Operands {
  kInstrument,  // Parameters may follow the instrument.
  kInstrumentAlone,
  kResults,
  kExample,
  kSuite,
  kType,
  kNothing,
};

struct Command {
  std::string_view name, operands, summary;
  std::string_view example;  // The example leaves out the command's name.
  Options options;
  // A command has one of these two functions. The second is for dividing rays over MPI ranks.
  void (*run)(const CommandLine&) = nullptr;
  void (*run_on_ranks)(const CommandLine&, const Ranks&) = nullptr;
  bool passes_words_on = false;  // If true, the words after `--` are for another program.
  Operands takes = Operands::kNothing;
};

std::string quoted_for_shell(const std::string& word);

// Throws an InputError for an option that the command lacks, or one without its value.
CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words);

}  // namespace psim
