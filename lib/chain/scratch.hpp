// McStas traces one ray after another, so its instruments may keep a ray's values in shared variables.
#pragma once

#include <string>
#include <vector>

#include "lib/chain/stages.hpp"

namespace psim {

struct PrivateScratch {
  std::vector<std::string> names;
  std::string start;  // Each ray must run these statements first.
};

// Turns each shared number that per-ray scripts write into a uservar, with a warning. A number that carries a
// value from ray to ray is refused, unless no ray depends on it. That happens here if the text shows it, and
// otherwise as soon as a ray reads the number without having set it.
PrivateScratch make_scratch_private(const Stages& stages, script::Program& program);

}  // namespace psim
