#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Guards an early return that must not change the result. A single ray takes it, which also tells the
// compiler what holds below. A pack never does, since it is faster without a branch that is hard to predict.
PSIM_FN bool shortcut_if(bool holds) { return holds; }

template <class Lanes>
PSIM_FN bool shortcut_if(const Lanes& /*holds*/) {
  return false;
}

}  // namespace psim::kernel
