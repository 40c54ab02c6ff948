// McStas traces one ray after another, so its instruments may keep a ray's values in shared variables.
#pragma once

#include <string>
#include <vector>

#include "lib/chain/stages.hpp"

namespace psim {

struct PrivateScratch {
  std::vector<std::string> names;
  std::string start;  // statements that each ray must run first
};

// Turns each shared number that per-ray scripts write into a uservar, with a warning. One that carries a
// value from ray to ray is refused, unless no ray depends on it: here if the text shows that, and otherwise
// as soon as a ray reads it without having set it.
PrivateScratch make_scratch_private(const Stages& stages, script::Program& program);

}  // namespace psim
