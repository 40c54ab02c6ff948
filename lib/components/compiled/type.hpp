#pragma once

#include "lib/components/catalogue.hpp"
#include "lib/components/compiled/definition.hpp"

namespace psim::compiled {

// Adds the type of a .comp file to a catalogue. `extends` are the EXTEND sections of its components.
void add_type(Catalogue& catalogue, Definition definition, const Code& extends = {});

}  // namespace psim::compiled
