#include <numbers>

#include "tests/components/optics/flood.hpp"

namespace psim::test {
namespace {

TEST(Slit, PassesItsShareOfAnEvenBeam) {
  const std::pair<const char*, double> cases[] = {{"xwidth = 0.02\nyheight = 0.05\n", 0.1},
                                                  {"xmin = 0.01\nxmax = 0.2\nymin = -0.03\nymax = 0\n", 0.12},
                                                  {"radius = 0.03\n", 0.09 * std::numbers::pi}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [keys, share] : cases) {
      EXPECT_TRUE(agrees(flood_through("Slit", keys, aperture_options(precision)).intensity("after"), share))
          << keys;
    }
  }
}

TEST(Slit, MeetsRaysWhereTheyHaveFallenTo) {
  const Outcome outcome = flood_through("Slit", "xwidth = 1\nymin = -1\nymax = -0.05\n",
                                        aperture_options(Precision::kDouble, true), "vz = 20;");
  EXPECT_TRUE(agrees(outcome.intensity("after"), 9.81 / 2 / (20 * 20) / 0.1));
}

TEST(Slit, LosesTheRaysThatStartWellPastIt) {
  EXPECT_TRUE(
      agrees(flood_through("Slit", "radius = 1\n", options(), "z = 1.000005;").intensity("after"), 1));
  const Outcome late = flood_through("Slit", "radius = 1\n", options(100), "z = 1.001;");
  EXPECT_EQ(late.rays("after"), 0U);
  EXPECT_EQ(late.component("aperture").past_entrance, 100U);
}

TEST(Slit, RefusesNonsense) {
  const std::pair<const char*, const char*> cases[] = {
      {"xwidth = 0.1\n", "give yheight"},
      {"radius = 0.1\nxwidth = 0.1\n", "is round"},
      {"xmin = 0.1\nxmax = 0\nyheight = 1\n", "must not exceed xmax"}};
  for (const auto& [keys, words] : cases) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, refusal(flood() + component("slit", "Slit", keys)));
  }
}

}  // namespace
}  // namespace psim::test
