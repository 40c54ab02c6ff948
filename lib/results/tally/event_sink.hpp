#pragma once

#include <span>

#include "kernels/core/ray.hpp"

namespace psim {

// The engines put event lists into a sink. A row is kEventHeaderCells and then the list's columns.
class EventSink {
 public:
  virtual ~EventSink() = default;
  // Takes whole rows, whose weights are not yet divided by ncount. Many threads may call this at once.
  virtual void append(int list, std::span<const kernel::Cell> rows) = 0;
};

}  // namespace psim
