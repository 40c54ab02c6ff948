// The export rewrites C without compiling it, so psim reads the result back.
#pragma once

#include <string>

#include "lib/formats/mcstas/export_names.hpp"

namespace psim::exporter {

// Throws an InputError if `text` gives a variable another value than the instrument does, or would let pass
// arithmetic that psim refuses in the instrument. Both are tried with the default parameters.
void check_export(const Instrument& instrument, const Names& names, const std::string& text);

}  // namespace psim::exporter
