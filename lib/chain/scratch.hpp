// McStas traces one ray after another, so its instruments may keep a ray's values in shared variables.
#pragma once

#include <string>
#include <vector>

#include "lib/chain/stages.hpp"

namespace psim {

// Turns each shared number that per-ray scripts write into a uservar, with a warning, and gives their names.
// Refuses one that carries a value from ray to ray, unless no ray depends on it.
std::vector<std::string> make_scratch_private(const Stages& stages, script::Program& program);

}  // namespace psim
