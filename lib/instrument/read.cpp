#include "lib/instrument/read.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "lib/base/read_file.hpp"
#include "lib/instrument/toml_reader.hpp"
#include "lib/mcstas/reader.hpp"

namespace psim {

bool is_mcstas_file(const std::string& path) { return boost::iends_with(path, ".instr"); }

Instrument read_instrument(const std::string& path) {
  if (path.ends_with(".nxs")) {
    throw InputError({path}, "this is a result, not an instrument. `psim show` prints it.");
  }
  const std::string text = read_whole_file(path, "the instrument", kMostInstrumentMegabytes);
  return is_mcstas_file(path) ? parse_mcstas_instrument(text, path) : parse_toml_instrument(text, path);
}

}  // namespace psim
