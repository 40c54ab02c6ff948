#pragma once

#include <cstdint>
#include <optional>

#include "lib/script/program.hpp"

namespace psim::script {

// p falls as 1 / ncount, and so may a uservar that the per-ray scripts compute from it. Returns the power of
// p that the uservar in this cell goes as: 1 for a copy or a multiple, and 0 for a ratio of two or for what
// does not depend on p. There is no result if it is no plain power, as for p + 1 or log(p).
std::optional<double> power_of_weight(const Program& program, int cell, std::uint64_t ncount);

}  // namespace psim::script
