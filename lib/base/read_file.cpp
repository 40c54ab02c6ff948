#include "lib/base/read_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "lib/base/error.hpp"

namespace psim {

void read_in_blocks(const std::string& path, std::string_view what,
                    const std::function<void(std::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 16384> block;
  while (file.read(block.data(), block.size()).gcount() > 0)
    take(std::string_view(block.data(), file.gcount()));
  if (!file.eof()) throw InputError({path}, fmt::format("cannot read {}: {}.", what, std::strerror(errno)));
}

std::string read_whole_file(const std::string& path, std::string_view what) {
  std::string text;
  read_in_blocks(path, what, [&](std::string_view block) { text += block; });
  return text;
}

}  // namespace psim
