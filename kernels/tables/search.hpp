#pragma once

#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

// Counts the indices below `size` that pass a test which fails from some index on. The number of steps
// depends on the size alone, so that a GPU's threads stay together and a CPU has no branch to mispredict.
template <class Test>
PSIM_FN int count_leading(int size, const Test& passes) {
  if (size == 0) return 0;
  int first = 0;
  while (size > 1) {
    const int half = size / 2;
    first += passes(first + half) ? half : 0;
    size -= half;
  }
  return first + (passes(first) ? 1 : 0);
}

template <class T>
PSIM_FN int count_below(const T* sorted, int size, T limit) {
  return count_leading(size, [&](int i) { return sorted[i] < limit; });
}

template <class T>
PSIM_FN int count_up_to(const T* sorted, int size, T limit) {
  return count_leading(size, [&](int i) { return sorted[i] <= limit; });
}

// Chooses among weighted items. In single precision, one that weighs less than 1e-7 of those before it is
// lost: put the light ones first where the order is free.
template <class T>
struct Cumulative {
  Pooled<T> sums;  // Each item has the sum of the weights up to and including its own.

  template <class Context>
  PSIM_FN T sum_of_first(int count, const Context& context) const {
    return count > 0 ? sums.in(context)[count - 1] : T(0);
  }

  // Picks one of the first `count` items, whose sum must be positive, in proportion to its weight.
  template <class Context>
  PSIM_FN int pick(int count, T uniform, const Context& context) const {
    return count_below(sums.in(context), count - 1, uniform * sum_of_first(count, context));
  }
};

}  // namespace psim::kernel
