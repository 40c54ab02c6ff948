#include "lib/cli/help.hpp"

#include <fmt/core.h>

#include "lib/cli/report/text_table.hpp"
#include "lib/cli/shipped.hpp"

namespace psim {
namespace {

std::string synopsis(const Option& option) {
  std::string text = option.letter != 0 ? fmt::format("  -{}, ", option.letter) : "      ";
  text += fmt::format("--{}", option.name);
  if (!option.is_flag()) text += fmt::format(" {}", option.value_name);
  return text;
}

}  // namespace

std::string general_help(const std::vector<Command>& commands) {
  TextTable list({{}, {}});
  std::string examples;
  for (const Command& command : commands) {
    list.add({fmt::format("  {}", command.name), std::string(command.summary)});
    examples += fmt::format("  psim {} {}\n", command.name, command.example);
  }
  return fmt::format(
      "psim traces neutrons or X-rays through an instrument, on CPUs and GPUs.\n\n"
      "Usage: psim COMMAND ... [options]\n"
      "       psim COMMAND --help\n"
      "       psim --version\n\n"
      "Commands:\n{}\nExamples:\n{}\n"
      "An instrument is a .toml or McStas .instr file, or the name of one of `psim examples`.\n"
      "Exit status: 0 done, 1 failure while running, 2 bad input, 75 stopped early.\n"
      "The manual is in {}\n",
      list.text(), examples, printable(shipped_path("docs")));
}

std::string command_help(const Command& command) {
  TextTable list({{}, {}});
  for (const Option& option : command.options) {
    const std::string alias = option.alias.empty() ? "" : fmt::format("; also --{}", option.alias);
    list.add({synopsis(option), std::string(option.help) + alias});
  }
  list.add({"  -h, --help", "Print this text"});
  const std::string operands = command.operands.empty() ? "" : fmt::format(" {}", command.operands);
  return fmt::format("Usage: psim {0}{1} [options]\n\n{2}.\n\nOptions:\n{3}\nExample:\n  psim {0} {4}\n",
                     command.name, operands, command.summary, list.text(), command.example);
}

}  // namespace psim
