#pragma once

#include "lib/instrument/instrument.hpp"

namespace psim::exporter {

// McStas's Pol_Bfield has one fixed gyromagnetic ratio, of the wrong sign. This takes that parameter out of
// an instrument that has it written out, and scales the field so that spins turn as they did.
Instrument with_mcstas_precession(Instrument instrument);

}  // namespace psim::exporter
