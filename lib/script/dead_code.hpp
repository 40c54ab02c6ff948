#pragma once

#include "lib/script/contents.hpp"

namespace psim::script {

// Returns a per-ray script without the instructions whose results nothing reads.
Function without_dead_code(const Contents& contents, Function function);

}  // namespace psim::script
