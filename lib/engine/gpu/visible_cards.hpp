#pragma once

#include <string>
#include <vector>

#include "lib/base/error.hpp"

namespace psim::gpu {

// There is no sign of a GPU, which on most machines is no fault.
struct NoGpu : RunError {
  using RunError::RunError;
};

struct VisibleCard {
  std::string identity;  // processes that number one card differently still call it the same
  std::string fault;     // why psim cannot use it, with the remedy; empty if it can
};

// At least one, by ordinal. Throws NoGpu, or another RunError with the remedy if the driver is old or broken.
std::vector<VisibleCard> visible_cards();

}  // namespace psim::gpu
