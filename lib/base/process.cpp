#include "lib/base/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "lib/base/error.hpp"

namespace psim {

Reply run_program(Call call) {
  std::vector<char*> arguments;
  for (std::string& word : call.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (!call.withholds || !call.withholds({*setting, std::strcspn(*setting, "=")}))
      settings.push_back(*setting);
  }
  settings.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw RunError(fmt::format("cannot make a pipe: {}.", std::strerror(errno)));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // A program that lacks an argument must not wait for something to be typed.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (call.captures_errors) posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), settings.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  Reply reply;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) > 0;)
    reply.text.append(block.data(), size);
  close(ends[0]);
  if (error != 0) {
    throw RunError(
        fmt::format("cannot start {}: {}. {}", call.command[0], std::strerror(error), call.remedy));
  }
  int status = 0;
  reply.succeeded = TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) == process && status == 0;
  return reply;
}

}  // namespace psim
