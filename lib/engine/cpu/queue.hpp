#pragma once

#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "kernels/engine/grammar.hpp"

namespace psim::cpu {

// A first-in, first-out queue holds parked rays with their cells, laid out as in a GPU's queues.
template <class T>
class Queue {
 public:
  using Parked = kernel::ParkedRay<T>;

  explicit Queue(int cells_per_ray) : stride_(sizeof(Parked) + cells_per_ray * sizeof(kernel::Cell)) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes_per_ray() const { return stride_; }

  // New rays are left for the caller to fill in.
  void resize(std::size_t rays) {
    if ((first_ + rays) * stride_ > memory_.size()) make_room(rays);
    size_ = rays;
  }

  void push(const Parked& parked, const kernel::Cell* its_cells) {
    resize(size_ + 1);
    ray(size_ - 1) = parked;
    std::memcpy(cells(size_ - 1), its_cells, stride_ - sizeof(Parked));
  }

  void drop_first(std::size_t rays) {
    size_ -= rays;
    first_ = size_ == 0 ? 0 : first_ + rays;
  }

  std::byte* record(std::size_t index) { return memory_.data() + (first_ + index) * stride_; }
  const std::byte* record(std::size_t index) const { return memory_.data() + (first_ + index) * stride_; }
  Parked& ray(std::size_t index) { return *reinterpret_cast<Parked*>(record(index)); }
  const Parked& ray(std::size_t index) const { return *reinterpret_cast<const Parked*>(record(index)); }
  kernel::Cell* cells(std::size_t index) { return reinterpret_cast<kernel::Cell*>(&ray(index) + 1); }
  const kernel::Cell* cells(std::size_t index) const {
    return reinterpret_cast<const kernel::Cell*>(&ray(index) + 1);
  }

 private:
  void make_room(std::size_t rays) {
    if (first_ > 0) std::memmove(memory_.data(), record(0), size_ * stride_);
    first_ = 0;
    memory_.resize(std::max(memory_.size(), rays * stride_ * 3 / 2));
  }

  std::size_t stride_;
  std::size_t first_ = 0, size_ = 0;
  std::vector<std::byte> memory_;
};

}  // namespace psim::cpu
