#include "tests/components/inelastic/bench.hpp"

namespace psim::test {
namespace {

TEST(SpotSample, GivesTheNominalRayItsAngleAndEnergy) {
  const std::string sample =
      component("sample", "Spot_sample",
                "radius_o = 0\nxwidth = 0.02\nyheight = 0.02\nzthick = 0.01\nEideal = 20.45105\nw = 5\n"
                "two_theta = 30\nn_spots = 3\n");
  const std::string nominal =
      "fabs(energy() - 15.45105) < 1e-3 && fabs(atan2(hypot(vx, vy), vz) - PI / 6) < 1e-4";
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(beam(2, "z = -1; x = 0.02 * randpm1();") + sample + count_where("missed", "z < -0.9") +
                count_where("first", nominal + " && vx > 0 && fabs(vy) < 0.01") +
                count_where("second", nominal + " && fabs(atan2(vy, vx) - 2 * PI / 3) < 1e-4") +
                count_where("deep", "z > 0.003"),
            options_with({}, 20000, precision));
    EXPECT_TRUE(agrees(outcome.intensity("missed"), 0.5));
    EXPECT_TRUE(agrees(outcome.intensity("first"), 0.5 / 3));
    EXPECT_TRUE(agrees(outcome.intensity("second"), 0.5 / 3));
    EXPECT_TRUE(agrees(outcome.intensity("deep"), 0.5 * 0.2));
  }
}

TEST(SpotSample, WithoutSpotsLeavesRaysAlone) {
  const std::string toml = beam(2, "z = -1;") + component("sample", "Spot_sample", "n_spots = 0\n") +
                           count_where("untouched", "z == -1 && vx == 0");
  EXPECT_EQ(run(toml, options(100)).rays("untouched"), 100);
}

TEST(SpotSample, RefusesToTakeMoreThanTheNeutronHas) {
  EXPECT_NE(refusal(beam(2) + component("sample", "Spot_sample", "w = 101\n")).find("more than Eideal"),
            std::string::npos);
}

}  // namespace
}  // namespace psim::test
