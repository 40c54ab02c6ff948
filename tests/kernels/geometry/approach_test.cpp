#include "kernels/geometry/approach.hpp"

#include <gtest/gtest.h>

namespace psim::kernel {
namespace {

constexpr Surroundings<double> kOnEarth{{}, true, {0, -9.81, 0}};

State<double> level_ray(const Vec3<double>& position, double speed) {
  return {position, {0, 0, speed}, {}, 0, 1};
}

Span<double> flight_through_sphere(const State<double>& ray, double radius) {
  return span_in_flight(ray, kOnEarth, [&](const Vec3<double>& position, const Vec3<double>& velocity) {
    return span_in_sphere(position, velocity, radius);
  });
}

// At 200 m/s a ray falls 49 mm in 20 m.
TEST(Approach, AFallingRayHitsWhatItsTangentMisses) {
  const State<double> ray = level_ray({0.002, 0.05, -20}, 200);
  const Span<double> span = flight_through_sphere(ray, 0.005);
  ASSERT_TRUE(span.hit());
  EXPECT_NEAR(length(flown(ray, span.enter, kOnEarth).position), 0.005, 1e-12);
  EXPECT_NEAR(length(flown(ray, span.leave, kOnEarth).position), 0.005, 1e-12);
}

TEST(Approach, AFallingRayMissesWhatItsTangentHits) {
  EXPECT_FALSE(flight_through_sphere(level_ray({0, 0, -20}, 200), 0.005).hit());
}

TEST(Approach, ASlowRayLeavesALargeSphereOnItsSurface) {
  const State<double> ray = level_ray({0, 0, 0}, 20);
  const Span<double> span = flight_through_sphere(ray, 2);
  EXPECT_LT(span.enter, 0);
  EXPECT_NEAR(length(flown(ray, span.leave, kOnEarth).position), 2, 1e-9);
}

TEST(Approach, AGrazingRayLandsOnTheTopOfABox) {
  const State<double> ray = level_ray({0, 0.05 + 0.001, -20}, 200);
  const Span<double> span =
      span_in_flight(ray, kOnEarth, [](const Vec3<double>& position, const Vec3<double>& velocity) {
        return span_in_box<double>(position, velocity, {0.1, 0.001, 0.5});
      });
  EXPECT_NEAR(span.enter, sqrt(2 * 0.05 / 9.81), 1e-12);
  EXPECT_NEAR(span.leave, 20.5 / 200, 1e-12);
}

TEST(Approach, ARayThatMovesAwayIsNearestNow) {
  EXPECT_EQ(time_to_approach(level_ray({0, 0, 1}, 200), kOnEarth), 0);
}

}  // namespace
}  // namespace psim::kernel
