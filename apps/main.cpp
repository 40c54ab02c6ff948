#include <fmt/core.h>

#include <iostream>
#include <new>

#include "apps/commands.hpp"
#include "lib/cli/help.hpp"
#include "lib/report/text_table.hpp"

namespace psim {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string> names = {"--help", "--version"};
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const std::string hint = name.ends_with(".toml") || name.ends_with(".instr")
                               ? fmt::format(" Did you mean 'psim run {}'?", name)
                               : did_you_mean(name, names);
  throw InputError(fmt::format("unknown command '{}'. `psim --help` lists the commands.{}", name, hint));
}

void dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = {run_command(),     check_command(), components_command(),
                                         convert_command(), show_command(),  validate_command()};
  if (words.empty()) throw InputError("no command is given.\n\n" + general_help(commands));
  const std::string& first = words.front();
  if (first == "--version") {
    std::cout << "psim " PSIM_VERSION "\n";
  } else if (first == "--help" || first == "-h" || first == "help") {
    std::cout << (words.size() > 1 ? command_help(find_command(commands, words[1])) : general_help(commands));
  } else {
    const Command& command = find_command(commands, first);
    const CommandLine line = parse_command_line(command, {words.begin() + 1, words.end()});
    if (line.help) {
      std::cout << command_help(command);
    } else {
      command.run(line);
    }
  }
  if (!std::cout.flush()) throw RunError("cannot write to standard output.");
}

int report_failure(int status, std::string_view message) {
  std::cerr << "psim: error: " + printable_lines(message) + '\n';
  return status;
}

}  // namespace
}  // namespace psim

int main(int argc, char** argv) {
  try {
    psim::dispatch({argv + 1, argv + argc});
    return 0;
  } catch (const psim::InputError& error) {
    return psim::report_failure(psim::kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return psim::report_failure(psim::kFailed, "out of memory. Use fewer bins, --threads or --innerloop.");
  } catch (const std::exception& error) {
    return psim::report_failure(psim::kFailed, error.what());
  }
}
