#include "lib/base/read_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "lib/base/error.hpp"

namespace psim {
namespace {

// Reads a file or a pipe. It refuses a device, which may never end, and a pipe that nothing writes to.
class InputFile {
 public:
  InputFile(const std::string& path, std::string_view what) : path_(path), what_(what) {
    if (stat(path.c_str(), &status_) != 0) refuse(std::strerror(errno));
    if (!S_ISREG(status_.st_mode) && !is_pipe())
      refuse(fmt::format("this is {}. Name a file", kind_of_special_file(path)));
    descriptor_ = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor_ < 0) refuse(std::strerror(errno));
    constexpr int kMillisecondsForWriter = 1000;
    pollfd first_bytes{descriptor_, POLLIN, 0};
    poll(&first_bytes, 1, kMillisecondsForWriter);
    fcntl(descriptor_, F_SETFL, 0);
  }
  ~InputFile() { close(descriptor_); }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // Returns 0 for a pipe.
  std::size_t size() const { return status_.st_size; }

  void read_all(const std::function<void(std::string_view)>& take) const {
    std::array<char, 65536> block;
    for (bool is_first = true;; is_first = false) {
      const ssize_t count = read(descriptor_, block.data(), block.size());
      if (count < 0) refuse(std::strerror(errno));
      if (count == 0 && is_first && is_pipe()) refuse("this is a pipe, and nothing writes to it");
      if (count == 0) return;
      take(std::string_view(block.data(), count));
    }
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError({path_}, fmt::format("cannot read {}: {}.", what_, reason));
  }

 private:
  bool is_pipe() const { return S_ISFIFO(status_.st_mode); }

  const std::string& path_;
  std::string_view what_;
  struct stat status_ {};
  int descriptor_ = -1;
};

}  // namespace

void read_in_blocks(const std::string& path, std::string_view what,
                    const std::function<void(std::string_view)>& take) {
  InputFile(path, what).read_all(take);
}

std::string read_whole_file(const std::string& path, std::string_view what, std::size_t most_megabytes) {
  const InputFile file(path, what);
  const auto require_room = [&](std::size_t bytes) {
    if (bytes <= most_megabytes * kMegabyte) return;
    file.refuse(fmt::format("it is larger than the limit of {} MB. Name another file, or shorten this one",
                            most_megabytes));
  };
  require_room(file.size());
  std::string text;
  text.reserve(file.size());
  file.read_all([&](std::string_view block) {
    require_room(text.size() + block.size());
    text += block;
  });
  return text;
}

std::string_view kind_of_special_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode)) return "";
  return S_ISDIR(status.st_mode) ? "a folder" : S_ISFIFO(status.st_mode) ? "a pipe" : "a device";
}

}  // namespace psim
