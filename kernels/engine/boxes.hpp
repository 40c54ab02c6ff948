// Aiming is importance sampling of the uniform numbers that a component draws. The unit cube of those numbers
// is cut into boxes. A ray is given a box by chance, draws its numbers within that, and leaves the component
// with its weight multiplied by the box's volume over that chance. So every mean stays as it was, whatever
// the component does with the numbers.
#pragma once

#include "kernels/core/random.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

inline constexpr int kMostAims = kInBox / (kMostBoxes * kDrawsInBox);
// Each box's chance is a whole number of these parts, so that it is exact in either precision.
inline constexpr int kChanceParts = 1 << 14;

template <class T>
struct BoxChoice {
  PooledIntegers box_of_part;
  PooledIntegers boxes;  // See AimedKey.
  Pooled<T> weight_factors;
  U32 number;  // The aimed components are numbered, so that they share no random numbers.

  // The box follows from the ray's identity, by the first number of this draw.
  PSIM_FN U32 choosing_draw() const { return first_draw_in(0) + kDrawsInBox - 1; }
  PSIM_FN U32 first_draw_in(int box) const { return kInBox + (number * kMostBoxes + box) * kDrawsInBox; }

  template <class Context>
  PSIM_FN int box_at(T uniform, const Context& context) const {
    return box_of_part.in(context)[int(uniform * kChanceParts)];
  }

  template <class Context>
  PSIM_FN int box_of(U64 source, U32 lineage, const Context& context) const {
    return box_at(Stream<T>{source, lineage, choosing_draw()}.uniforms(RandomKey(context.key), false)[0],
                  context);
  }
};

}  // namespace psim::kernel
