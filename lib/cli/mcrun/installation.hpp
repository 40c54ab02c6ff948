// These functions let psim stand where McStas's programs stand, and find McStas itself.
#pragma once

#include <string>
#include <vector>
#include "lib/base/particle.hpp"

namespace psim::mcrun {

// Sets $MCSTAS and $MCXTRACE, unless they are set, to the components and data of those programs on PATH.
void find_installations();

// Returns the path that --showcfg prints. Throws an InputError if it is McStas's, and there is no McStas.
std::string configured_folder(const std::string& item, Particle particle);

// Called as `mcstas`, psim prints a version, since McStasScript asks for that. For anything else it becomes
// the real program.
void stand_in_for_mcstas(const std::vector<std::string>& words);

// Makes this process into mpirun, which starts so many ranks of `psim mcrun` with these words.
[[noreturn]] void start_ranks(int ranks, const std::string& machines, const std::vector<std::string>& words);

}  // namespace psim::mcrun
