// Arrays too large for a component's struct lie in two pools, one of numbers in the run's precision and one
// of integers (lib/data/pools.hpp), and the struct holds only their places.
#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// Element is T, or a struct made of T alone, such as Vec3<T>. Pools::add_records stores other structs.
template <class Element>
struct Pooled {
  int offset, size;  // The offset counts numbers, and the size counts elements.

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
  if constexpr (sizeof(R) == sizeof(Scalar<R>)) {
    return function(first, others...);
  } else {
    using Lanes = NumberTraits<R>;
    return Lanes::assemble(
        [&](int i) PSIM_INLINE { return function(Lanes::lane(first, i), Lanes::lane(others, i)...); });
  }
}

// Returns table[index].*member. The index must be a whole number in range, in dead lanes too.
template <class Element, class T, class R>
PSIM_FN R look_up(const Element* table, const R& index, T Element::*member) {
  return lane_by_lane([&](T one) { return table[int(one)].*member; }, index);
}

}  // namespace psim::kernel
