#include <fmt/core.h>
#include <malloc.h>

#include <filesystem>
#include <iostream>
#include <new>

#include "apps/commands.hpp"
#include "lib/base/message_scope.hpp"
#include "lib/base/stop.hpp"
#include "lib/cli/completion.hpp"
#include "lib/cli/console.hpp"
#include "lib/cli/help.hpp"
#include "lib/cli/mcrun/installation.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/engine/ranks/ranks.hpp"

namespace psim {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kStoppedEarly = 75;

// This option acts before the instrument is read, so it is not a key of [run].
const Option kMpiOption{"mpi", "",
                        "Share the rays with the launcher's other tasks; --no-mpi works alone (default auto)",
                        [](const OptionValue&, Request&) {}};

// mcrun's option of that name counts processes.
bool has_own_mpi_option(const Command& command) { return command.name == "mcrun" || command.name == "mxrun"; }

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

// Searches the unparsed words, since the ranks must join before parsing to report a fault only once.
Ranks::LaunchOptions launch_options_in(const std::vector<std::string>& words) {
  Ranks::LaunchOptions launch_options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name == "--mpi" || name == "--no-mpi") launch_options.mpi = name == "--mpi";
    if (name != "--shard" && name != "--point") continue;
    launch_options.part = *word == name && word + 1 != words.end() ? name + '=' + word[1] : *word;
  }
  return launch_options;
}

void run_on_ranks(const Command& command, const std::vector<std::string>& words, Ranks& ranks) {
  const auto start = std::chrono::steady_clock::now();
  watch_for_stop_signals();
  ranks.join_launched_ranks(has_own_mpi_option(command) ? Ranks::LaunchOptions{} : launch_options_in(words));
  const MessageScope only_root_speaks(!ranks.is_root());
  CommandLine line;
  ranks.together([&] { line = parse_command_line(command, words); });
  line.start = start;
  if (!has_own_mpi_option(command))
    std::erase_if(line.options, [](const OptionValue& value) { return value.option == kMpiOption.name; });
  ranks.require_agreement({{"another version of psim", PSIM_VERSION},
                           {"another command", fmt::format("{} {}", command.name, line.help)}});
  if (!line.help) return command.run_on_ranks(line, ranks);
  if (ranks.is_root()) std::cout << command_help(command);
}

void run_alone(const Command& command, const std::vector<std::string>& words) {
  const CommandLine line = parse_command_line(command, words);
  if (!line.help) return command.run(line);
  std::cout << command_help(command);
}

void dispatch(const std::vector<std::string>& words, Ranks& ranks) {
  std::vector<Command> commands = {
      run_command(),   sweep_command(),    optimize_command(),   merge_command(),  submit_command(),
      check_command(), examples_command(), components_command(), schema_command(), convert_command(),
      show_command(),  plot_command(),     view_command(),       export_command(), mcrun_command(),
      mxrun_command(), validate_command(), serve_command(),
  };
  for (Command& command : commands) {
    if (command.run_on_ranks != nullptr && !has_own_mpi_option(command))
      command.options.push_back(kMpiOption);
  }
  if (words.empty()) throw InputError("no command is given.\n\n" + general_help(commands));
  const std::string& first = words.front();
  if (first == "--version") {
    std::cout << "psim " PSIM_VERSION "\n";
  } else if (first == "--complete" && words.size() == 3) {
    const Completion completion = complete(commands, words[1], words[2]);
    std::cout << completion.files << '\n';
    for (const std::string& word : completion.words) std::cout << word << '\n';
  } else if (first == "--help" || first == "-h" || first == "help") {
    std::cout << (words.size() > 1 ? command_help(find_command(commands, words[1])) : general_help(commands));
  } else if (const Command& command = find_command(commands, first); command.run_on_ranks != nullptr) {
    run_on_ranks(command, {words.begin() + 1, words.end()}, ranks);
  } else {
    run_alone(command, {words.begin() + 1, words.end()});
  }
  if (!std::cout.flush()) throw RunError("cannot write to standard output.");
}

int report_failure(const std::exception& error, const Ranks& ranks) {
  const int status = dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailed;
  const bool is_shared = dynamic_cast<const CollectiveError*>(&error) != nullptr;
  const char* message = dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                            ? "out of memory. Allow psim more, or use fewer bins, smaller tables, fewer "
                              "--threads or a smaller --innerloop."
                            : error.what();
  if (ranks.is_root() || !is_shared) std::cerr << "psim: error: " + printable_lines(message) + '\n';
  // The other ranks would wait for this one for ever.
  if (ranks.size() > 1 && !is_shared) ranks.network().abort(status);
  return status;
}

}  // namespace
}  // namespace psim

int main(int argc, char** argv) {
  // Each point of a sweep, and each part of a file, allocates a few megabytes. By default they would go back
  // to the system every time, and fresh pages cost more than the work that is done on them.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  psim::Ranks ranks;
  try {
    // Links in libexec/psim give the program McStas's names.
    const std::string name = std::filesystem::path(argv[0]).filename();
    std::vector<std::string> words(argv + 1, argv + argc);
    if (name == "mcrun" || name == "mxrun") words.insert(words.begin(), name);
    if (name == "mcstas") {
      psim::mcrun::stand_in_for_mcstas(words);
    } else {
      psim::dispatch(words, ranks);
    }
    return 0;
  } catch (const psim::StoppedEarly&) {
    return psim::kStoppedEarly;
  } catch (const std::exception& error) {
    return psim::report_failure(error, ranks);
  }
}
