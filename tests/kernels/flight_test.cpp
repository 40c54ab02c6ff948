#include <cmath>

#include "tests/components/guides/probes.hpp"

namespace psim::test {

TEST(FreeFlight, FallsOnAParabola) {
  EXPECT_NEAR(run_guide(beam(20) + probe("y_end", 20, "y"), 100, true).intensity("y_end").value, -50.146e-3,
              0.0005e-3);
  // Gravity stays absolute in a frame that is turned on its side.
  const std::string rolled =
      component("rolled", "Slit",
                "at = [0, 0, 20]\nrotated = [0, 0, 90]\nxmin = -0.0502\nxmax = -0.0501\nyheight = 1e-9");
  EXPECT_EQ(run_guide(beam(20) + rolled + component("out", "Monitor", "xwidth = 1"), 100, true).rays("out"),
            100);
}

TEST(FreeFlight, FallsBackOnALevelPlane) {
  const std::string floor =
      component("floor", "Monitor",
                "at = [0, -1, 0]\nrotated = [90, 0, 0]\nxwidth = 99\nyheight = 99\nextend = 'p *= t;'");
  const Outcome outcome = run_guide(
      beam(800, "vy = 3;") + floor + component("out", "Monitor", "xwidth = 99\nyheight = 99"), 100, true);
  EXPECT_NEAR(outcome.intensity("out").value, (3 + std::sqrt(9 + 2 * 9.81)) / 9.81, 1e-9);
}

}  // namespace psim::test
