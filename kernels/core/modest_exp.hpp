#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// exp(x) for |x| < 80, where nothing need be spent on overflow. lib/cpu/pack.hpp has that of packs.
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
