#include "kernels/geometry/solids.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace psim::kernel {
namespace {

// On random lines, some of them parallel to axes, a point is in the span just if it is in the solid.
template <class SpanOf, class Inside>
void expect_spans_match(SpanOf span_of, Inside inside) {
  std::mt19937 generator(5);
  const auto draw = [&] { return 4 * (static_cast<double>(generator()) * 0x1p-32 - 0.5); };
  int hits = 0;
  for (int line = 0; line < 2000; ++line) {
    const Vec3<double> position{draw(), draw(), draw()};
    const Vec3<double> velocity{line % 2 == 0 ? 0 : draw(), line % 3 == 0 ? 0 : draw(),
                                line % 5 == 0 ? 0 : draw()};
    const Span<double> span = span_of(position, velocity);
    for (int point = 0; point < 10; ++point) {
      const double time = draw();
      const bool within = span.enter < time && time < span.leave;
      ASSERT_EQ(within, inside(position + velocity * time)) << "line " << line;
      hits += within ? 1 : 0;
    }
  }
  EXPECT_GT(hits, 500);
}

TEST(Solids, Box) {
  expect_spans_match(
      [](auto position, auto velocity) {
        return span_in_box<double>(position, velocity, {0.8, 1.1, 1.5});
      },
      [](auto point) { return abs(point.x) < 0.8 && abs(point.y) < 1.1 && abs(point.z) < 1.5; });
}

TEST(Solids, Sphere) {
  expect_spans_match([](auto position, auto velocity) { return span_in_sphere(position, velocity, 1.4); },
                     [](auto point) { return length(point) < 1.4; });
}

TEST(Solids, Cylinder) {
  expect_spans_match(
      [](auto position, auto velocity) { return span_in_cylinder(position, velocity, 1.4, 0.9); },
      [](auto point) { return std::hypot(point.x, point.z) < 1.4 && abs(point.y) < 0.9; });
}

TEST(Solids, ASmallSphereStaysSharpFromAfarInSinglePrecision) {
  const Span<float> span = span_in_sphere<float>({0.0006F, 0, -20}, {0, 0, 1}, 0.001F);
  EXPECT_NEAR(span.leave - span.enter, 0.0016, 4e-6);  // This allows for two roundings at 20 m.
}

}  // namespace
}  // namespace psim::kernel
