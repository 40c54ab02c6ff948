#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// A process that takes one share of the neutrons whose spin is up, along y, and another of those whose spin
// is down. It measures the spin, so nothing is left of it across y.
template <class T>
struct SpinFilter {
  T up, down;

  PSIM_FN T share_of(const Vec3<T>& spin) const { return (up * (1 + spin.y) + down * (1 - spin.y)) / 2; }

  // Of those that it takes.
  PSIM_FN Vec3<T> spin_after(const Vec3<T>& spin) const {
    const T ups = up * (1 + spin.y);
    const T downs = down * (1 - spin.y);
    return {0, ups + downs > 0 ? (ups - downs) / (ups + downs) : spin.y, 0};
  }

  // The process that takes all the others.
  PSIM_FN SpinFilter rest() const { return {1 - up, 1 - down}; }
};

}  // namespace psim::kernel
