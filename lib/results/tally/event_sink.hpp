#pragma once

#include <span>

#include "kernels/core/ray.hpp"

namespace psim {

// Where the engines put event lists. A row is kEventHeaderCells and then the list's columns.
class EventSink {
 public:
  virtual ~EventSink() = default;
  // Whole rows, their weights not yet divided by ncount. Called from many threads.
  virtual void append(int list, std::span<const kernel::Cell> rows) = 0;
};

}  // namespace psim
