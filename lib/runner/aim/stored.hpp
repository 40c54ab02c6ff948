// A result file keeps what --aim has learned as one list of numbers, so that a resumed run need not learn
// again.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/runner/aim/learning.hpp"

namespace psim::aim {

std::vector<double> numbers_of(const Learned& learned);

// Returns nothing if the numbers are damaged, of another format or for another number of components.
std::optional<Learned> learned_from(std::span<const double> numbers, const Chain& chain);

}  // namespace psim::aim
