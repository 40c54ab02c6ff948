// These functions tell McXtrace's instruments from McStas's.
#pragma once

#include "lib/formats/comp/search.hpp"

namespace psim {

// Returns the folders of McStas's or McXtrace's .comp files, which are none if it is not installed.
std::vector<std::string> component_folders(Particle particle);

// Sets the instrument's particle from the option, the file's own word, or else what its components show.
// Throws an InputError if a component is for the other particle.
void choose_particle(Instrument& instrument, const TypeSearch& search);

}  // namespace psim
