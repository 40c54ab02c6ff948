#include "lib/instrument/read.hpp"

#include "lib/base/read_file.hpp"
#include "lib/instrument/toml_reader.hpp"
#include "lib/mcstas/reader.hpp"

namespace psim {

Instrument read_instrument(const std::string& path) {
  if (path.ends_with(".nxs")) {
    throw InputError({path}, "this is a result, not an instrument. `psim show` prints it.");
  }
  const std::string text = read_whole_file(path, "the instrument");
  return path.ends_with(".instr") ? parse_mcstas_instrument(text, path) : parse_toml_instrument(text, path);
}

}  // namespace psim
