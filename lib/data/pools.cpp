#include "lib/data/pools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <string_view>

#include "lib/base/error.hpp"

namespace psim {
namespace {

constexpr std::size_t kLargestPool = std::numeric_limits<int>::max();

// Returns the array's offset.
template <class Number>
int find_or_append(std::span<const Number> array, std::vector<Number>& pool,
                   std::unordered_multimap<std::size_t, int>& offsets) {
  const std::size_t hash =
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(array.data()), array.size_bytes()});
  for (auto [known, end] = offsets.equal_range(hash); known != end; ++known) {
    const int offset = known->second;
    if (offset + array.size() <= pool.size() && std::equal(array.begin(), array.end(), pool.begin() + offset))
      return offset;
  }
  if (pool.size() + array.size() > kLargestPool) {
    throw InputError(
        fmt::format("the instrument's tables hold more than {} numbers. Use coarser ones.", kLargestPool));
  }
  const auto offset = static_cast<int>(pool.size());
  pool.insert(pool.end(), array.begin(), array.end());
  offsets.emplace(hash, offset);
  return offset;
}

}  // namespace

kernel::PooledIntegers Pools::add(const std::vector<int>& integers) {
  return {find_or_append<int>(integers, integers_, integer_offsets_), static_cast<int>(integers.size())};
}

int Pools::add_records(std::span<const std::byte> in_double, std::span<const std::byte> in_single) {
  const std::size_t offset = doubles_.size();
  const std::size_t count = std::max((in_double.size() + sizeof(double) - 1) / sizeof(double),
                                     in_single.size() / sizeof(float) + 1);
  doubles_.resize(offset + count);
  floats_.resize(offset + count);
  std::ranges::copy(in_double, std::as_writable_bytes(std::span(doubles_).subspan(offset)).begin());
  std::ranges::copy(in_single, std::as_writable_bytes(std::span(floats_).subspan(offset)).begin());
  return static_cast<int>(offset);
}

int Pools::add_numbers(std::span<const double> numbers) {
  const int offset = find_or_append(numbers, doubles_, number_offsets_);
  floats_.insert(floats_.end(), doubles_.begin() + std::ssize(floats_), doubles_.end());
  return offset;
}

}  // namespace psim
