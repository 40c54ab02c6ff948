#include "lib/cli/mcrun/installation.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "lib/cli/option_value.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/results/export/mccode_dataset.hpp"

namespace psim::mcrun {
namespace {

namespace fs = std::filesystem;

constexpr const char* kThisProgram = "/proc/self/exe";

// Returns "" if PATH has no such program but psim's own stand-in.
fs::path real_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  for (const std::string& folder : split_at(path != nullptr ? path : "", ':')) {
    std::error_code absent;
    fs::path program = fs::canonical(fs::path(folder) / name, absent);
    if (!folder.empty() && fs::is_regular_file(program, absent) && program.filename() != "psim")
      return program;
  }
  return {};
}

[[noreturn]] void become(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  execvp(arguments[0], arguments.data());
  throw RunError(fmt::format("cannot start {}: {}.", command[0], std::strerror(errno)));
}

}  // namespace

void find_installations() {
  for (const Particle particle : {Particle::kNeutron, Particle::kXray}) {
    const std::string name = boost::to_lower_copy(std::string(names_of(particle).program));
    const fs::path program = real_program(name),
                   resources = program.parent_path().parent_path() / "share" / name / "resources";
    std::error_code absent;
    if (!program.empty() && fs::is_directory(resources, absent))
      setenv(names_of(particle).variable, resources.c_str(), 0);
  }
}

std::string configured_folder(const std::string& item, Particle particle) {
  const std::size_t index =
      OptionValue{"showcfg", item}.index_among({"bindir", "resourcedir", "libdir", "tooldir"});
  if (index == 0) return fs::path(shipped_path("")).parent_path().parent_path() / "libexec/psim";
  const fs::path resources = resources_of(particle);
  if (resources.empty()) {
    throw InputError(fmt::format("this folder is {}'s, which is not on PATH. Set {} to its resources.",
                                 names_of(particle).program, names_of(particle).variable));
  }
  return fs::weakly_canonical(resources / std::array{".", "../../../lib", "../tools"}.at(index - 1));
}

void stand_in_for_mcstas(const std::vector<std::string>& words) {
  if (words.size() == 1 && (words[0] == "-v" || words[0] == "--version")) {
    std::cout << fmt::format("mcstas version {} (psim {} stands in for it)\n", mccode::kMcStasVersion,
                             PSIM_VERSION);
    return;
  }
  std::vector<std::string> command{real_program("mcstas")};
  if (command[0].empty()) throw InputError("psim generates no C. Use mcrun, or put McStas itself on PATH.");
  command.insert(command.end(), words.begin(), words.end());
  become(command);
}

void start_ranks(int ranks, const std::string& machines, const std::vector<std::string>& words) {
  std::vector<std::string> command{"mpirun"};
  if (ranks > 0) command.insert(command.end(), {"-np", std::to_string(ranks)});
  if (!machines.empty()) command.insert(command.end(), {"-machinefile", machines});
  for (const Particle particle : {Particle::kNeutron, Particle::kXray}) {
    if (const std::string resources = resources_of(particle); !resources.empty())
      command.insert(command.end(), {"env", fmt::format("{}={}", names_of(particle).variable, resources)});
  }
  command.insert(command.end(), {fs::read_symlink(kThisProgram), "mcrun"});
  command.insert(command.end(), words.begin(), words.end());
  become(command);
}

}  // namespace psim::mcrun
