#include <cmath>

#include "kernels/core/number.hpp"
#include "tests/components/choppers/bench.hpp"
#include "tests/components/warnings.hpp"

namespace psim::test {
namespace {

const std::string kRadialFan = "radius = 0.4; length = 0.2; theta_min = -20; theta_max = 20;";

// A ray that misses the axis by b sweeps the angle b (1 / 0.4 - 1 / 0.6) between the ends of the blades.
// Slits that are 4 mm wide take 0.01 radians, so that the triangle ends at b = 12 mm.
TEST(CollimatorRadial, SeesATriangleAboutItsAxis) {
  const Settings outward = {{"back", 0}, {"width", 0.03}};
  const Settings inward = {{"heading", 180}, {"width", 0.03}};
  const std::pair<std::string, Settings> cases[] = {
      {"divergence = 68.7458; roc = 5.729578", outward},
      {"nslit = 69.81317; roc = 5.729578", outward},
      {"nslit = 69.81317; approx = 1", outward},
      {"nslit = 69.81317; roc = 5.729578; focusing = 1", inward},
      {"nslit = 69.81317; approx = 1; focusing = 1", inward}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [keys, settings] : cases) {
      const Outcome outcome =
          run(spread_bench("Collimator_radial", fmt::format("{}transmission = 0.8;{}", kRadialFan, keys),
                           histogram_of("side", -1, 1)),
              options_with(settings, 20000, precision));
      EXPECT_TRUE(follows(outcome.monitor("histogram"), [](double side) {
        return 0.4 * std::max(1 - std::abs(side) * 15 / 12, 0.0);
      })) << keys;
    }
  }
}

TEST(CollimatorRadial, HasWallsBetweenItsPacksAndIsOpenBesideItsFan) {
  const RunOptions wide = options_with({{"back", 0}, {"fan", 40}}, 20000);
  const std::string keys = kRadialFan + "nchan = 10; nslit = 4; xwidth = 0.02";
  const double open = 10 * 0.02 / (0.4 * 40 * kernel::kDegree);
  EXPECT_TRUE(agrees(bench_intensity("Collimator_radial", keys, wide, "hits == 2"), open / 2));
  EXPECT_TRUE(agrees(bench_intensity("Collimator_radial", keys, wide, "hits == 0"), 0.5));
}

TEST(CollimatorRadial, WarnsOfPacksThatDoNotFit) {
  const auto warnings = [](const std::string& keys) {
    return warnings_about(
        spread_bench("Collimator_radial", kRadialFan + "nslit = 4; xwidth = 0.02;" + keys, ""));
  };
  EXPECT_THAT(warnings(""), ::testing::HasSubstr("nchan of at most 13"));
  EXPECT_THAT(warnings("nchan = 14"), ::testing::HasSubstr("xwidth has no effect"));
  EXPECT_EQ(warnings("nchan = 13"), "");
}

TEST(ExactRadialColl, LosesItsFoilsAndAllBesideItsWindows) {
  for (const Precision precision : kBothPrecisions) {
    const RunOptions wide = options_with({{"back", 0}, {"fan", 40}, {"tilt", 10}}, 50000, precision);
    const double open = 1 - 50 * 2 * std::asin(0.001 / 0.8) / (40 * kernel::kDegree);
    const std::string keys = kRadialFan + "nslit = 50; d = 0.001; h_in = 0.1;";
    const auto below = [](double slope) { return slope / (10 * kernel::kDegree); };
    EXPECT_TRUE(agrees(bench_intensity("Exact_radial_coll", keys + "h_out = 0.3", wide),
                       open / 2 * below(0.05 / 0.4)));
    EXPECT_TRUE(agrees(bench_intensity("Exact_radial_coll", keys + "h_out = 0.12", wide),
                       open / 2 * below(0.06 / 0.6)));
  }
}

TEST(RadialCollimators, AnglesWrapRound) {
  const std::string behind = "radius = 0.4; length = 0.2; theta_min = 160; theta_max = 200; nslit = 50;";
  const RunOptions backward = options_with({{"back", 0}, {"heading", 180}, {"fan", 40}}, 20000);
  EXPECT_TRUE(agrees(bench_intensity("Collimator_radial", behind, backward, "hits == 2"), 0.5));
  EXPECT_TRUE(agrees(bench_intensity("Exact_radial_coll", behind + "d = 1e-9", backward), 0.5));
}

TEST(RadialCollimators, RefuseNonsense) {
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "fewer foils",
                      refusal(spread_bench("Exact_radial_coll", "d = 0.01", "")));
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "theta_max = 2",
                      refusal(spread_bench("Collimator_radial", "nslit = 9; theta_max = 2", "")));
}

}  // namespace
}  // namespace psim::test
