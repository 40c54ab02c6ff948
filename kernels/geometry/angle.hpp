#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Returns the same direction, within half a turn of `middle`. An arctangent already gives that about 0.
template <class R>
PSIM_FN R angle_about(Scalar<R> middle, const R& angle, Scalar<R> turn) {
  return middle == 0 ? angle : angle - floor((angle - middle) / turn + Scalar<R>(0.5)) * turn;
}

}  // namespace psim::kernel
