#include "lib/base/axis_angle.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace psim {
namespace {

TEST(AxisAngle, AQuarterTurnAboutYCarriesZOntoX) {
  const AxisAngle turn = axis_angle_of({{0, 0, -1}, {0, 1, 0}, {1, 0, 0}});
  EXPECT_DOUBLE_EQ(turn.axis.y, 1);
  EXPECT_DOUBLE_EQ(turn.angle, std::numbers::pi / 2);
}

TEST(AxisAngle, KeepsEveryRotation) {
  for (const Vector& axis : {Vector{1, 0, 0}, Vector{0, -1, 0}, Vector{0, 0, 1}, Vector{-3, 1, 2},
                             Vector{1, 3, -2}, Vector{1, 2, -3}}) {
    for (const double angle : {0.0, 1e-9, 0.4, 2.0, 3.0, std::numbers::pi, 4.0}) {
      const Rotation rotation = rotation_of({normalized(axis), angle});
      const Rotation again = rotation_of(axis_angle_of(rotation));
      EXPECT_LT(length(again.x - rotation.x) + length(again.y - rotation.y) + length(again.z - rotation.z),
                1e-14)
          << angle;
    }
  }
}

}  // namespace
}  // namespace psim
