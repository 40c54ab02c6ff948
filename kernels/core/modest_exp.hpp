#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// exp(x) for uses such as 1 / (1 + exp(x)): beyond |x| = 60 it is merely tiny or huge. lib/cpu/pack.hpp has
// that of packs.
template <class R>
struct ModestExp {
  static PSIM_FN R of(R x) {
#ifdef __CUDACC__
    if constexpr (sizeof(R) == sizeof(float)) return __expf(x);
#endif
    return exp(x);
  }
};

}  // namespace psim::kernel
