#include "lib/base/axis_angle.hpp"

#include <array>
#include <cmath>

namespace psim {

AxisAngle axis_angle_of(const Rotation& rotation) {
  // Each row is the turn's quaternion (w, x, y, z) times four times one of its elements. The row with the
  // largest diagonal element is accurate at every angle, 180 degrees included.
  const auto& [x, y, z] = rotation;
  const std::array<std::array<double, 4>, 4> rows{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                   {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                                   {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                                   {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
  std::size_t best = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i][i] > rows[best][best]) best = i;
  }
  const std::array<double, 4>& q = rows[best];
  const double sine = std::hypot(q[1], q[2], q[3]);
  if (sine == 0) return {{0, 1, 0}, 0};
  const double norm = std::copysign(sine, q[0]);
  return {{q[1] / norm, q[2] / norm, q[3] / norm}, 2 * std::atan2(sine, std::abs(q[0]))};
}

Rotation rotation_of(const AxisAngle& turn) {
  const double cosine = std::cos(turn.angle), sine = std::sin(turn.angle);
  const auto turned = [&](const Vector& v) {  // This is Rodrigues' formula.
    return v * cosine + cross(turn.axis, v) * sine + turn.axis * (dot(turn.axis, v) * (1 - cosine));
  };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
}

}  // namespace psim
