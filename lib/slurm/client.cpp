#include "lib/slurm/client.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <set>

#include "lib/base/error.hpp"

namespace psim::slurm {

Reply call(Words command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw RunError(fmt::format("cannot make a pipe: {}.", std::strerror(errno)));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // If an option without its value swallows the script's name, sbatch must not wait for one to be typed.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  Reply reply;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;)
    reply.text.append(block.data(), size);
  close(ends[0]);
  if (error != 0) {
    throw RunError(fmt::format("cannot start {}: {}. Submit where SLURM's commands are on PATH.", command[0],
                               std::strerror(error)));
  }
  int status = 0;
  reply.succeeded = waitpid(process, &status, 0) == process && status == 0;
  return reply;
}

Words jobs_in_folder(const std::string& folder, const Words& cluster_option) {
  Words command{"squeue", "--noheader", "--all", fmt::format("--user={}", getuid()), "--format=%F %Z"};
  command.insert(command.end(), cluster_option.begin(), cluster_option.end());
  const Reply queue = call(command);
  if (!queue.succeeded)
    throw RunError({folder}, "squeue failed, so psim cannot tell whether jobs still write here.");

  // Not line by line, since the folder's name may hold a line break.
  const std::string ending = ' ' + folder + '\n';
  std::set<std::string> ids;
  for (std::size_t at = queue.text.find(ending); at != std::string::npos;
       at = queue.text.find(ending, at + 1)) {
    const std::size_t start = queue.text.rfind('\n', at) + 1;
    ids.insert(queue.text.substr(start, at - start));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace psim::slurm
