#include "kernels/geometry/aim.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace psim::kernel {
namespace {

using Direction = Vec3<double>;

constexpr Direction kAbsoluteUp{0, 1, 0};
constexpr Direction kOffAxisTarget{1, 2, -2};  // The target is 3 m away.

// Integrates a function over the aim's solid angle, with a grid in place of random numbers.
template <class Function>
double integral_over(const Aim<double>& aim, Function function) {
  constexpr int kSteps = 200;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    for (int j = 0; j < kSteps; ++j) {
      const Aimed<double> aimed = aim.from({0, 0, 0}, (i + 0.5) / kSteps, (j + 0.5) / kSteps);
      sum += aimed.solid_angle * function(aimed.direction);
    }
  }
  return sum / (kSteps * kSteps);
}

constexpr double kGridError = 2e-4;

// These give the squared length, which is 1, and the components along the target and level across it.
double norm2(const Direction& direction) { return dot(direction, direction); }
double towards_target(const Direction& direction) { return dot(direction, kOffAxisTarget) / 3; }
double sideways2(const Direction& direction) { return square(2 * direction.x + direction.z) / 5; }

TEST(Aim, BasesAreOrthonormalAndRightHanded) {
  for (const Direction& forward : {Direction{0, 0, 1}, Direction{0, 0, -1}, Direction{0, 1, 0},
                                   Direction{0, -1, 0}, normalized(kOffAxisTarget)}) {
    for (const Basis<double>& basis : {basis_about(forward), upright_basis(forward, kAbsoluteUp)}) {
      EXPECT_NEAR(length(basis.side), 1, 1e-15);
      EXPECT_NEAR(length(basis.up), 1, 1e-15);
      EXPECT_NEAR(length(cross(basis.side, basis.up) - forward), 0, 1e-15);
    }
  }
}

TEST(Aim, AnywhereIsIsotropic) {
  const Aim<double> aim{AimShape::kAnywhere, {}, {}, 0, 0};
  EXPECT_NEAR(integral_over(aim, norm2), 4 * kPi, kGridError);
  EXPECT_NEAR(integral_over(aim, towards_target), 0, kGridError);
  EXPECT_NEAR(integral_over(aim, sideways2), 4 * kPi / 3, kGridError);
}

TEST(Aim, ADiscFillsItsCone) {
  for (const double sign : {1.0, -1.0}) {
    const Aim<double> aim{AimShape::kDisc, kOffAxisTarget, kAbsoluteUp, 4 * sign, 0};
    const double cosine = 0.6 * sign;
    EXPECT_NEAR(integral_over(aim, norm2), 2 * kPi * (1 - cosine), kGridError);
    EXPECT_NEAR(integral_over(aim, towards_target), kPi * 0.64, kGridError);
    EXPECT_NEAR(integral_over(aim, sideways2), kPi * (2.0 / 3 - cosine + std::pow(cosine, 3) / 3),
                kGridError);
  }
}

TEST(Aim, ATinyDiscKeepsItsSolidAngleInSinglePrecision) {
  const Aimed<float> aimed = aim_at_disc<float>({0, 0, 100}, 0.001F, 0.25F, 0);
  EXPECT_NEAR(aimed.solid_angle, kPi * 1e-10, 1e-15);
  EXPECT_NEAR(aimed.direction.x, 0.5e-5, 1e-11);
}

TEST(Aim, ARectangleHasItsExactSolidAngleAndStandsUpright) {
  const Aim<double> aim{AimShape::kRectangle, kOffAxisTarget, kAbsoluteUp, 8, 2};
  EXPECT_NEAR(integral_over(aim, norm2), 4 * std::asin(0.8 / std::sqrt(10.0)), kGridError);
  const Direction edge = aim.from<double>({0, 0, 0}, 1, 0.5).direction;
  EXPECT_NEAR(sideways2(edge), 0.64, 1e-14);
  EXPECT_NEAR(towards_target(edge), 0.6, 1e-14);
}

TEST(Aim, ABandIsUniformAndLevel) {
  const double width = 4;
  const double rise = 0.5;
  const Aim<double> aim{AimShape::kBand, kOffAxisTarget, kAbsoluteUp, width, rise};
  EXPECT_NEAR(integral_over(aim, norm2), 2 * width * rise, kGridError);
  EXPECT_NEAR(integral_over(aim, towards_target),
              2 * std::sin(width / 2) * (std::asin(rise) + rise * std::sqrt(1 - rise * rise)), kGridError);
  EXPECT_NEAR(integral_over(aim, sideways2), (width - std::sin(width)) * (rise - std::pow(rise, 3) / 3),
              kGridError);
}

}  // namespace
}  // namespace psim::kernel
