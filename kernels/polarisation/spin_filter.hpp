#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// A spin filter takes one share of the neutrons whose spin is up, along y, and another of those whose spin is
// down. It multiplies the two amplitudes by the roots of these shares, so a pure state stays pure.
template <class T>
struct SpinFilter {
  T up, down;
  bool are_opposed;  // The two roots have different signs.

  PSIM_FN T share_of(const Vec3<T>& spin) const { return (up * (1 + spin.y) + down * (1 - spin.y)) / 2; }

  // Returns the spin of the neutrons that the filter takes.
  PSIM_FN Vec3<T> spin_after(const Vec3<T>& spin) const {
    const T ups = up * (1 + spin.y);
    const T downs = down * (1 - spin.y);
    if (!(ups + downs > 0)) return spin;
    const T across = (are_opposed ? -2 : 2) * sqrt(up) * sqrt(down) / (ups + downs);
    return {spin.x * across, (ups - downs) / (ups + downs), spin.z * across};
  }

  // Returns the filter that takes all the other neutrons.
  PSIM_FN SpinFilter rest() const { return {1 - up, 1 - down}; }
};

}  // namespace psim::kernel
