#pragma once

#include <span>

#include "kernels/gpu/launch.hpp"

namespace psim::gpu {

// Chooses which of one kernel's tallies live in shared memory. Returns the slots that they take there.
// The tallies must come with none of their slots there.
int place_in_shared_memory(std::span<kernel::TallyPlace> tallies, std::size_t bytes);

}  // namespace psim::gpu
