// Draws from a density made of straight pieces, in a time that does not depend on their number.
#pragma once

#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

template <class T>
struct DensityPiece {
  // Walker's alias method: this share of the draws that land here go to piece number `alias` instead.
  T diverted, alias;
  T low, width;
  T tilt;  // the density runs from 1 - tilt to 1 + tilt times its mean

  // The inverse of the cumulative density, in the form that holds at no tilt too.
  PSIM_FN T value(T uniform) const {
    const T start = 1 - tilt;
    return low + width * (2 * uniform) / (start + sqrt(max(start * start + 4 * tilt * uniform, T(0))));
  }
};

// One of `count` pieces, in proportion to its weight.
template <class T>
PSIM_FN int pick_piece(const DensityPiece<T>* pieces, int count, T uniform) {
  const T place = uniform * T(count);
  const int landed = place < T(count) ? int(place) : count - 1;
  return place - T(landed) < pieces[landed].diverted ? int(pieces[landed].alias) : landed;
}

}  // namespace psim::kernel
