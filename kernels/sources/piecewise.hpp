// Draws from a density made of straight pieces, in a time that does not depend on their number.
#pragma once

#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

template <class T>
struct DensityPiece {
  // In Walker's alias method, this share of the draws that land here go to piece number `alias` instead.
  T diverted, alias;
  T low, width;
  T tilt;    // The density runs from 1 - tilt to 1 + tilt times its mean.
  T factor;  // A ray's weight gets this factor: the piece's true share over its share of the draws.
};

// Picks one of the `count` pieces from `first` on, and returns its number counted from there.
template <class T, class R>
PSIM_FN R pick_piece(const DensityPiece<T>* pieces, const R& first, const R& count, const R& uniform) {
  using Piece = DensityPiece<T>;
  const R place = uniform * count;
  const R landed = min(floor(place), count - T(1));
  const R index = first + landed;
  return select(place - landed < look_up(pieces, index, &Piece::diverted),
                look_up(pieces, index, &Piece::alias), landed);
}

// Inverts a piece's cumulative density, in a form that also holds at no tilt.
template <class T, class R>
PSIM_FN R value_in_piece(const DensityPiece<T>* pieces, const R& index, const R& uniform) {
  using Piece = DensityPiece<T>;
  const R tilt = look_up(pieces, index, &Piece::tilt);
  const R start = T(1) - tilt;
  const R share = uniform * T(2) / (start + sqrt(max(start * start + tilt * uniform * T(4), R(0))));
  return look_up(pieces, index, &Piece::low) + look_up(pieces, index, &Piece::width) * share;
}

}  // namespace psim::kernel
