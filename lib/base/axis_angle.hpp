#pragma once

#include "lib/base/placement.hpp"

namespace psim {

// This is the right-handed turn that carries the old axes of a Rotation onto its new ones.
struct AxisAngle {
  Vector axis;   // The axis has length 1.
  double angle;  // The angle is in radians, from 0 to pi.
};

AxisAngle axis_angle_of(const Rotation& rotation);
Rotation rotation_of(const AxisAngle& turn);

}  // namespace psim
