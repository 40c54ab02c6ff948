#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

template <class T>
struct Rectangle {
  T xmin, xmax, ymin, ymax;

  template <class R>
  PSIM_FN Mask<R> contains(const R& x, const R& y) const {
    return x > R(xmin) && x < R(xmax) && y > R(ymin) && y < R(ymax);
  }
};

// An opening is a rectangle or, if it has a radius, a disc about the origin.
template <class T>
struct Opening {
  Rectangle<T> rectangle;
  T radius;

  template <class R>
  PSIM_FN Mask<R> contains(const R& x, const R& y) const {
    return radius > 0 ? x * x + y * y < R(radius * radius) : rectangle.contains(x, y);
  }
};

}  // namespace psim::kernel
