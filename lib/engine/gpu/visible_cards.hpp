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
  std::string identity;  // This is the same in processes that number the card differently.
  std::string fault;     // This says why psim cannot use the card, with the remedy. It is empty if psim can.
};

// Returns one or more cards, by ordinal. Throws NoGpu, or a RunError with a remedy for a bad driver.
std::vector<VisibleCard> visible_cards();

}  // namespace psim::gpu
