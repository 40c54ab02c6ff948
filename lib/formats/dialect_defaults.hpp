#pragma once

#include "lib/instrument/instrument.hpp"

namespace psim {

// Writes out each default that depends on the dialect, with its value in the instrument's own dialect. The
// instrument then means the same in either dialect.
Instrument with_dialect_defaults(Instrument instrument);

}  // namespace psim
