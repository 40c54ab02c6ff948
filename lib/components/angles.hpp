#pragma once

#include <algorithm>

#include "lib/components/arguments.hpp"

namespace psim {

// Returns, for kernel::angle_about, the middle of the turn in which an angle with these limits is measured.
// All angles are in degrees.
inline double middle_of_turn(const Arguments& arguments, double low, double high) {
  if (low >= high || (low >= -180 && high <= 180)) return 0;
  const double middle = high - low < 360 ? (low + high) / 2 : std::clamp(0.0, low + 180, high - 180);
  if (middle != 0) {
    arguments.note_correction("angles beyond 180 degrees");
    arguments.correct_mcstas("in which the part of a range of angles beyond 180 degrees gets no ray");
  }
  return middle;
}

}  // namespace psim
