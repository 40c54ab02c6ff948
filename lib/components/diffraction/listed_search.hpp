// A CPU has room for the list of reflecting points that a GPU's thread lacks. That saves the second search,
// and all searches for the copies of a split ray, which follow each other with one wavevector. A ray's result
// is the same whether its list is new or not.
#pragma once

#include <array>
#include <vector>

#include "kernels/diffraction/lattice.hpp"
#include "kernels/tables/search.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {

// This class replaces kernel::RepeatedSearch.
template <class T>
class ListedSearch {
 public:
  using Lattice = kernel::ReciprocalLattice<T>;

  // The factors may depend on the length of k, but on nothing else of the ray.
  template <class Factor = kernel::Unscaled>
  T cross_section(const Lattice& lattice, const kernel::Vec3<T>& k, int order,
                  const kernel::Surroundings<T>& context, const Factor& factor_of = {}) {
    current_ = order == 0 ? 0 : 1;
    List& list = lists_[current_];
    if (k.x != list.k.x || k.y != list.k.y || k.z != list.k.z) {
      list.k = k;
      list.points.clear();
      list.sums.clear();
      lattice.for_each_reflecting(k, context, factor_of, [&](int point, T sum) {
        list.points.push_back(point);
        list.sums.push_back(sum);
        return true;
      });
    }
    return list.sums.empty() ? 0 : list.sums.back();
  }

  template <class Factor = kernel::Unscaled>
  int pick(const Lattice& /*lattice*/, const kernel::Vec3<T>& /*k*/, T share,
           const kernel::Surroundings<T>& /*context*/, const Factor& /*factor_of*/ = {}) const {
    const List& list = lists_[current_];
    return list.points[kernel::count_up_to(list.sums.data(), static_cast<int>(list.sums.size()) - 1, share)];
  }

 private:
  struct List {
    kernel::Vec3<T> k{};
    std::vector<int> points;
    std::vector<T> sums;
  };
  std::array<List, 2> lists_;  // One list is for the incoming ray, and one for its later directions.
  int current_ = 0;
};

template <class Crystal, class T>
void trace_with_lists(const std::byte* data, cpu::Batch<T>& batch, cpu::Context<T>& context) {
  Crystal crystal;
  std::memcpy(&crystal, data, sizeof crystal);
  ListedSearch<T> search;
  cpu::trace_each_ray(batch, context, [&](kernel::Ray<T>& ray) { crystal.trace_with(search, ray, context); });
}

// Acts as make_kernel, but the CPU uses a ListedSearch.
template <class Crystal>
Kernel make_kernel_with_lists(const Crystal& crystal) {
  Kernel made = make_kernel(crystal);
  made.in_double.trace_on_cpu = &trace_with_lists<Crystal, double>;
  made.in_single.trace_on_cpu = &trace_with_lists<decltype(narrow<float>(crystal)), float>;
  return made;
}

}  // namespace psim
