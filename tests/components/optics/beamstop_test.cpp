#include <numbers>

#include "tests/components/optics/flood.hpp"

namespace psim::test {
namespace {

TEST(Beamstop, StopsItsShareOfAnEvenBeam) {
  const std::pair<const char*, double> cases[] = {{"xwidth = 0.02\nyheight = 0.05\n", 0.1},
                                                  {"xmin = 0.01\nymax = -0.02\n", 0.12},
                                                  {"radius = 0.03\n", 0.09 * std::numbers::pi}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [keys, share] : cases) {
      EXPECT_TRUE(
          agrees(flood_through("Beamstop", keys, aperture_options(precision)).intensity("after"), 1 - share))
          << keys;
    }
  }
}

TEST(Beamstop, LeavesRaysThatMissWhereTheyWere) {
  const Outcome outcome = run(flood() + component("stop", "Beamstop", "at = [0, 0, 2]\nxwidth = 0.05\n") +
                              component("before", "Monitor", "at = [0, 0, -1]\n"));
  EXPECT_TRUE(agrees(outcome.intensity("before"), 0.5));
}

TEST(Beamstop, IgnoresRaysThatArePastItOrFlyAlongIt) {
  EXPECT_TRUE(agrees(flood_through("Beamstop", "radius = 1\n", options(), "z = 1.5;").intensity("after"), 1));
  const Outcome sideways =
      run(flood("vx = vz; vz = 0;") + component("stop", "Beamstop", "at = [0, 0, 0.01]\nradius = 1\n") +
          component("side", "Monitor", "at = [2, 0, 0]\nrotated = [0, 90, 0]\n"));
  EXPECT_TRUE(agrees(sideways.intensity("side"), 1));
}

TEST(Beamstop, MeetsRaysWhereTheyHaveFallenTo) {
  const Outcome outcome =
      flood_through("Beamstop", "xwidth = 1\n", aperture_options(Precision::kDouble, true), "vz = 20;");
  EXPECT_TRUE(agrees(outcome.intensity("after"), 9.81 / 2 / (20 * 20) / 0.1));
}

}  // namespace
}  // namespace psim::test
