// These functions are given by their values at points. lib/data/lookup.hpp makes them. Beyond its first or
// last point, a function keeps the value that it has there.
#pragma once

#include "kernels/tables/search.hpp"

namespace psim::kernel {

// Holds two or more places along an axis, in rising order.
template <class T>
struct Points {
  T first, last;
  int intervals;
  T inverse_step;
  Pooled<T> places;  // The list is empty if the points are evenly spaced.

  struct Interval {
    int index;
    T fraction;  // This is the share of the way to the next point.
  };

  template <class R>
  PSIM_FN Mask<R> span(const R& place) const {
    return place >= R(first) && place <= R(last);
  }

  template <class Context>
  PSIM_FN Interval locate(T place, const Context& context) const {
    if (!(place > first)) return {0, 0};
    if (place >= last) return {intervals - 1, 1};
    if (places.size == 0) {
      const T steps = (place - first) * inverse_step;
      const int index = steps < T(intervals) ? int(steps) : intervals - 1;
      return {index, steps - T(index)};
    }
    const T* at = places.in(context);
    const int index = count_up_to(at + 1, intervals - 1, place);
    return {index, (place - at[index]) / (at[index + 1] - at[index])};
  }
};

template <class T>
PSIM_FN T between(T from, T to, T fraction) {
  return from * (1 - fraction) + to * fraction;
}

// A curve is straight between its points. A value-initialised curve is absent, and must not be read.
template <class T>
struct Curve {
  Points<T> x;
  Pooled<T> values;

  PSIM_FN bool exists() const { return values.size > 0; }

  template <class R, class Context>
  PSIM_FN R at(const R& place, const Context& context) const {
    const auto at_one = [&](T one) {
      const auto interval = x.locate(one, context);
      const T* pair = values.in(context) + interval.index;
      return between(pair[0], pair[1], interval.fraction);
    };
    return lane_by_lane(at_one, place);
  }
};

// A grid is bilinear within each cell.
template <class T>
struct Grid {
  Points<T> rows, columns;
  Pooled<T> values;  // The values are stored row after row.

  PSIM_FN bool exists() const { return values.size > 0; }

  template <class R, class Context>
  PSIM_FN R at(const R& row_place, const R& column_place, const Context& context) const {
    const auto at_one = [&](T one_row, T one_column) {
      const auto row = rows.locate(one_row, context);
      const auto column = columns.locate(one_column, context);
      const int stride = columns.intervals + 1;
      const T* corner = values.in(context) + (row.index * stride + column.index);
      return between(between(corner[0], corner[1], column.fraction),
                     between(corner[stride], corner[stride + 1], column.fraction), row.fraction);
    };
    return lane_by_lane(at_one, row_place, column_place);
  }
};

}  // namespace psim::kernel
