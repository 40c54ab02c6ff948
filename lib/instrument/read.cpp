#include "lib/instrument/read.hpp"

#include "lib/base/read_file.hpp"
#include "lib/instrument/toml_reader.hpp"

namespace psim {

Instrument read_instrument(const std::string& path) {
  if (path.ends_with(".instr")) {
    throw InputError({path}, "psim does not read McStas .instr files. Write the instrument in TOML.");
  }
  if (path.ends_with(".nxs")) {
    throw InputError({path}, "this is a result, not an instrument. `psim show` prints it.");
  }
  return parse_toml_instrument(read_whole_file(path, "the instrument"), path);
}

}  // namespace psim
