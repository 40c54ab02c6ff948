#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "kernels/tables/pooled.hpp"

namespace psim {

// The pools hold the large arrays of one chain's kernels. An array that is there already is not stored again,
// so a hundred guides with one table share it.
class Pools {
 public:
  // The elements must be doubles, or structs of kernels/ that are made of doubles alone.
  template <class Element>
  kernel::Pooled<Element> add(const std::vector<Element>& elements) {
    static_assert(std::is_trivially_copyable_v<Element> && !std::is_integral_v<Element>);
    const std::span numbers(reinterpret_cast<const double*>(elements.data()),
                            elements.size() * sizeof(Element) / sizeof(double));
    return {add_numbers(numbers), static_cast<int>(elements.size())};
  }

  // Stores structs that also hold integers, given their bytes in both precisions. Returns their offset.
  int add_records(std::span<const std::byte> in_double, std::span<const std::byte> in_single);

  kernel::PooledIntegers add(const std::vector<int>& integers);

  template <class T>
  std::span<const T> numbers() const {
    if constexpr (sizeof(T) == sizeof(double)) {
      return doubles_;
    } else {
      return floats_;
    }
  }

  std::span<const int> integers() const { return integers_; }

 private:
  int add_numbers(std::span<const double> numbers);

  std::vector<double> doubles_;
  std::vector<float> floats_;
  std::vector<int> integers_;
  // The keys are the arrays' hashes.
  std::unordered_multimap<std::size_t, int> number_offsets_, integer_offsets_;
};

}  // namespace psim
