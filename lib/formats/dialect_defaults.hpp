#pragma once

#include "lib/instrument/instrument.hpp"

namespace psim {

// Gives each parameter whose default depends on the dialect the default of the instrument's own, where the
// file leaves it out. The instrument then means the same in either dialect.
Instrument with_dialect_defaults(Instrument instrument);

}  // namespace psim
