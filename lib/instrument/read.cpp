#include "lib/instrument/read.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "lib/instrument/toml_reader.hpp"

namespace psim {
namespace {

std::string read_whole_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16384> block;
  while (file.read(block.data(), block.size()).gcount() > 0) text.append(block.data(), file.gcount());
  if (!file.eof()) {
    throw InputError({path}, fmt::format("cannot read the instrument: {}.", std::strerror(errno)));
  }
  return text;
}

}  // namespace

Instrument read_instrument(const std::string& path) {
  if (path.ends_with(".instr")) {
    throw InputError({path}, "psim does not read McStas .instr files. Write the instrument in TOML.");
  }
  if (path.ends_with(".nxs")) {
    throw InputError({path}, "this is a result, not an instrument. `psim show` prints it.");
  }
  return parse_toml_instrument(read_whole_file(path), path);
}

}  // namespace psim
