#include "lib/cli/serve/channel.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "lib/base/error.hpp"

namespace psim::serve {

Channel::Channel()
    : in_(fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r"), std::fclose),
      out_(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w"), std::fclose) {
  if (!in_ || !out_ || std::freopen("/dev/null", "r", stdin) == nullptr ||
      dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    throw RunError("standard input or output is closed.");
}

std::optional<Json> Channel::receive() {
  char* text = nullptr;
  std::size_t room = 0;
  const ssize_t length = getline(&text, &room, in_.get());
  const std::unique_ptr<char, void (*)(void*)> line(text, std::free);
  if (length <= 0) return std::nullopt;
  return Json::parse(text, text + length, nullptr, false);
}

// If the other side has gone, SIGPIPE ends this process.
void Channel::send(Json message, std::string_view bytes) {
  if (!bytes.empty()) message["bytes"] = bytes.size();
  const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  const std::lock_guard lock(sending_);
  for (const std::string_view part : {std::string_view(line), bytes}) {
    if (!part.empty()) std::fwrite(part.data(), 1, part.size(), out_.get());
  }
  std::fflush(out_.get());
}

}  // namespace psim::serve
