// Arrays too large for a component's struct. They lie in two pools, one of numbers in the run's precision and
// one of integers (lib/data/pools.hpp), and the struct holds only where.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Element is T, or a struct made of T alone, such as Vec3<T>.
template <class Element>
struct Pooled {
  int offset, size;  // in numbers, and in elements

  template <class Context>
  PSIM_FN const Element* in(const Context& context) const {
    return reinterpret_cast<const Element*>(context.numbers + offset);
  }
};

struct PooledIntegers {
  int offset, size;

  template <class Context>
  PSIM_FN const int* in(const Context& context) const {
    return context.integers + offset;
  }
};

// Calls a function of single numbers for each lane of R. Dead lanes hold anything, NaN included.
template <class Function, class R, class... Others>
PSIM_FN R lane_by_lane(const Function& function, const R& first, const Others&... others) {
  using T = Scalar<R>;
  if constexpr (sizeof(R) == sizeof(T)) {
    return function(first, others...);
  } else {
    constexpr int kLanes = R::size;
    const auto unpack = [](const R& pack) {
      Array<T, kLanes> lanes;
      pack.store_unaligned(lanes.elements);
      return lanes;
    };
    const auto apply = [&](const auto&... lanes) {
      T results[kLanes];
      for (int i = 0; i < kLanes; ++i) results[i] = function(lanes[i]...);
      return R::load_unaligned(results);
    };
    return apply(unpack(first), unpack(others)...);
  }
}

}  // namespace psim::kernel
