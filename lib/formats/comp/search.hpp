// These functions find the .comp files of an instrument's types.
#pragma once

#include <string>
#include <vector>

#include "lib/instrument/instrument.hpp"

namespace psim {

struct TypeSearch {
  std::vector<std::string> folders;   // These come after the instrument's own.
  std::vector<std::string> use_comp;  // These types, or "all", are McStas's own and not the built-in ones.
  bool scripts_only = false;          // Whatever needs a C compiler is then refused.
  std::optional<Particle> particle;   // The default is the file's.
};

// Settles the particle, gives the instrument a catalogue with each of its types that comes from a file, and
// adds the files to its sources. Returns their paths. A type that is nowhere is left for the chain to report.
std::vector<std::string> add_comp_types(Instrument& instrument, const TypeSearch& search);

// Returns the names of the .comp files that a search would find.
std::vector<std::string> comp_type_names(const TypeSearch& search);

}  // namespace psim
