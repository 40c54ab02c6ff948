#include "lib/formats/read.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "lib/base/read_file.hpp"
#include "lib/formats/mcstas/reader.hpp"
#include "lib/formats/toml/reader.hpp"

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
