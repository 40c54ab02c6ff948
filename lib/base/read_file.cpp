#include "lib/base/read_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "lib/base/error.hpp"

namespace psim {

std::string read_whole_file(const std::string& path, std::string_view what) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16384> block;
  while (file.read(block.data(), block.size()).gcount() > 0) text.append(block.data(), file.gcount());
  if (!file.eof()) throw InputError({path}, fmt::format("cannot read {}: {}.", what, std::strerror(errno)));
  return text;
}

}  // namespace psim
