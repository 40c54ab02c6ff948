// Every monitor fills this one kind of tally.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/tally/bin.hpp"

namespace psim::kernel {

template <class T>
struct Axis {
  T low, bins_per_unit, bins;
  bool clamped;  // Values beyond the limits count in the outermost bins.

  template <class R>
  PSIM_FN R bin_of(const R& value) const {
    const R bin = floor((value - low) * bins_per_unit);
    // A NaN stays one, and so ends in the over slot.
    return clamped ? select(bin < R(0), R(0), select(bin >= R(bins), R(bins - 1), bin)) : bin;
  }
};

// A histogram has no, one or two dimensions. Each `add` returns which of the hits fell inside the limits; the
// rest go to the under and over slots.
template <class T>
struct Histogram {
  int tally;
  Axis<T> rows, columns;

  template <class R, class Context>
  PSIM_FN Mask<R> add(Ray<R>& ray, Context& context, const Mask<R>& hit, const R& weight) const {
    return score(ray, context, hit, weight, R(0));
  }

  template <class R, class Context>
  PSIM_FN Mask<R> add(Ray<R>& ray, Context& context, const Mask<R>& hit, const R& weight, const R& a) const {
    const R row = rows.bin_of(a);
    const Mask<R> inside = row >= R(0) && row < R(rows.bins);
    const R outside = select(row < R(0), R(rows.bins + T(kUnderSlot)), R(rows.bins + T(kOverSlot)));
    return score(ray, context, hit, weight, select(inside, row, outside)) && inside;
  }

  // `extra` is added to the weight in double precision, as the third tally of a mean needs.
  template <class R, class Context>
  PSIM_FN Mask<R> add(Ray<R>& ray, Context& context, const Mask<R>& hit, const R& weight, const R& a,
                      const R& b, const R& extra = R(0)) const {
    const R row = rows.bin_of(a);
    const R column = columns.bin_of(b);
    const Mask<R> inside = row >= R(0) && row < R(rows.bins) && column >= R(0) && column < R(columns.bins);
    const T bins = rows.bins * columns.bins;
    const R outside = select(row < R(0) || column < R(0), R(bins + T(kUnderSlot)), R(bins + T(kOverSlot)));
    return score(ray, context, hit, weight, select(inside, row * columns.bins + column, outside), extra) &&
           inside;
  }

  template <class R, class Context>
  PSIM_FN Mask<R> score(Ray<R>& ray, Context& context, const Mask<R>& hit, const R& weight, const R& slot,
                        const R& extra = R(0)) const {
    ray.lose(hit && !is_finite(weight), kNotANumber);
    const Mask<R> counted = hit && ray.alive();
    context.score(tally, ray, counted, slot, weight, extra);
    return counted;
  }
};

// Identifies a user variable, for Context::uservar.
struct UserCell {
  int cell;
  bool is_integer;
};

}  // namespace psim::kernel
