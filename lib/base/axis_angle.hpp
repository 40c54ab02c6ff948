#pragma once

#include "lib/base/placement.hpp"

namespace psim {

// The right-handed turn that carries the old axes of a Rotation onto its new ones.
struct AxisAngle {
  Vector axis;   // of length 1
  double angle;  // radians, from 0 to pi
};

AxisAngle axis_angle_of(const Rotation& rotation);
Rotation rotation_of(const AxisAngle& turn);

}  // namespace psim
