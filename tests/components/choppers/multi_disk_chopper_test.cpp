#include <cmath>

#include "tests/components/choppers/bench.hpp"

namespace psim::test {
namespace {

// A turn takes 20 ms, so that the slits are open for 1 and 3 ms, 5 ms apart.
const std::string kTwoSlits = "slit_center = '0,-270'; slit_width = '18_54';";

// Returns the intensity per ms of a beam that is steady for 20 ms, given when the slits are centred on it.
std::function<double(double)> two_pulses(double narrow, double wide) {
  return [=](double time) { return std::abs(time - narrow) < 0.5 || std::abs(time - wide) < 1.5 ? 0.05 : 0; };
}

TEST(MultiDiskChopper, OpensAtTheSameTimesWhetherItIsFirstOrNot) {
  const std::tuple<std::string, double, double> cases[] = {{"nu = 50", 0, 5},
                                                           {"nu = -50; delta_y = 0.3", 0, -5},
                                                           {"nu = 50; delay = 0.002", 2, 7},
                                                           {"nu = 50; delay = 0.002; phase = 90", -3, 2}};
  for (const auto& [keys, narrow, wide] : cases) {
    for (const char* mode : {"", "isfirst = 1;", "isfirst = 1; equal = 1;"}) {
      for (const Precision precision : kBothPrecisions) {
        const Outcome outcome =
            run(spread_bench("MultiDiskChopper", fmt::format("{}{}{}", kTwoSlits, mode, keys),
                             histogram_of("1000 * t", -10, 10)),
                options_with({{"back", 0}, {"span", 0.01}}, 5000, precision));
        EXPECT_TRUE(follows(outcome.monitor("histogram"), two_pulses(narrow, wide))) << mode << keys;
      }
    }
  }
}

TEST(MultiDiskChopper, CountsTheOverlapOfSlitsOnce) {
  // The last slit joins the first two, and all are open from -36 to 72 degrees.
  const std::string slits = "nu = 50; nslits = 4; slit_center = '342 54 50 18'; slit_width = '36 36 4 54';";
  for (const char* mode : {"", "isfirst = 1", "isfirst = 1; equal = 1"}) {
    const Outcome outcome =
        run(spread_bench("MultiDiskChopper", slits + mode, histogram_of("1000 * t", -10, 10)),
            options_with({{"back", 0}, {"span", 0.01}}, 5000));
    EXPECT_TRUE(follows(outcome.monitor("histogram"), [](double time) {
      return std::abs(time - 1) < 3 ? 0.05 : 0;
    })) << mode;
  }
  EXPECT_TRUE(agrees(
      bench_intensity("MultiDiskChopper", "nu = 50; isfirst = 1; slit_width = '200 200'", options(100)),
      1.0));
}

TEST(MultiDiskChopper, SharesTheIntensityAmongItsTurns) {
  const std::string keys = kTwoSlits + "nu = 50; isfirst = 1; nrev = 2; ratio = 3";
  EXPECT_TRUE(
      agrees(bench_intensity("MultiDiskChopper", keys, options(20000), "fabs(t + 0.12) < 0.01"), 0.04));
}

TEST(MultiDiskChopper, PassesOrAbsorbsBeyondTheRim) {
  const RunOptions tall = options_with({{"height", 0.2}, {"span", 0.01}}, 20000);
  const std::string keys = kTwoSlits + "nu = 50; radius = 0.35;";
  EXPECT_TRUE(agrees(bench_intensity("MultiDiskChopper", keys, tall), 0.75 * 0.2 + 0.25));
  EXPECT_TRUE(agrees(bench_intensity("MultiDiskChopper", keys + "abs_out = 1", tall), 0.75 * 0.2));
}

TEST(MultiDiskChopper, RefusesListsThatDoNotFit) {
  const std::pair<std::string, const char*> cases[] = {{"nslits = 3", "one for each slit"},
                                                       {"slit_width = '10 2O'", "'2O' is not a number"},
                                                       {"slit_width = '10 0'", "above 0"}};
  for (const auto& [keys, words] : cases) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, refusal(spread_bench("MultiDiskChopper", keys, "")));
  }
}

}  // namespace
}  // namespace psim::test
