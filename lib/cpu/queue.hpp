#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/engine/grammar.hpp"

namespace psim::cpu {

// Parked rays with their cells, laid out as in a GPU's queues.
template <class T>
class Queue {
 public:
  static constexpr std::size_t kRayCells = sizeof(kernel::ParkedRay<T>) / sizeof(kernel::Cell);

  explicit Queue(int cells_per_ray) : stride_(kRayCells + cells_per_ray) {}

  std::size_t size() const { return memory_.size() / stride_; }
  bool empty() const { return memory_.empty(); }
  void resize(std::size_t rays) { memory_.resize(rays * stride_); }
  std::size_t bytes_per_ray() const { return stride_ * sizeof(kernel::Cell); }
  kernel::Cell* record(std::size_t index) { return memory_.data() + index * stride_; }

  void push(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells) {
    kernel::Cell head[kRayCells];
    std::memcpy(head, &ray, sizeof ray);
    memory_.insert(memory_.end(), head, head + kRayCells);
    memory_.insert(memory_.end(), cells, cells + (stride_ - kRayCells));
  }

  void pop() { memory_.resize(memory_.size() - stride_); }

  void swap_last_two() { std::swap_ranges(record(size() - 2), record(size() - 1), record(size() - 1)); }

  kernel::ParkedRay<T> ray(std::size_t index) const {
    kernel::ParkedRay<T> ray;
    std::memcpy(&ray, memory_.data() + index * stride_, sizeof ray);
    return ray;
  }

  const kernel::Cell* cells(std::size_t index) const { return memory_.data() + index * stride_ + kRayCells; }

 private:
  std::size_t stride_;
  std::vector<kernel::Cell> memory_;
};

}  // namespace psim::cpu
