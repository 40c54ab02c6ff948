#include <cmath>

#include "kernels/core/number.hpp"
#include "tests/components/choppers/bench.hpp"

namespace psim::test {
namespace {

// The drum has 72 channels, twisted by 10 of them. The blades take a tenth of the circumference at the beam.
const std::string kSelectorDrum = "alpha = 50; d = 1e-3; radius = 0.1145916; nu = 549.449156;";

double selector_triangle(double channels) { return std::max(0.9 - std::abs(channels), 0.0); }

TEST(Selectors, PassATriangleInWavelength) {
  for (const char* type : {"V_selector", "Selector"}) {
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(spread_bench(type, kSelectorDrum, histogram_of("slow", -1, 1)),
                                  options_with({{"band", 0.12}}, 20000, precision));
      EXPECT_TRUE(follows(outcome.monitor("histogram"),
                          [](double slow) { return selector_triangle(1.2 * slow) / 2; }));
    }
  }
}

TEST(Selectors, TurnInOppositeSenses) {
  // Over the drum, this slope takes a ray 0.2 channels towards +x. A slow ray falls 0.3 behind the drum.
  const double heading = 0.008 / kernel::kDegree;
  const RunOptions slanted = options_with({{"heading", heading}, {"lambda0", 4 * 1.03}}, 100);
  EXPECT_NEAR(bench_intensity("V_selector", kSelectorDrum, slanted).value, 0.8, 1e-3);
  EXPECT_NEAR(bench_intensity("Selector", kSelectorDrum, slanted).value, 0.4, 1e-3);
}

TEST(Selectors, HaveAWindowAtEachEnd) {
  const RunOptions steep = options_with({{"tilt", 2}}, 20000);
  const auto within = [](double distance) { return 0.025 / distance / (2 * kernel::kDegree); };
  const std::string no_edges = "alpha = 50; d = 0; nu = 549.449156;";
  EXPECT_TRUE(agrees(bench_intensity("V_selector", no_edges + "zdepth = 0.6", steep), within(1.3)));
  EXPECT_TRUE(agrees(bench_intensity("Selector", no_edges, steep), within(1.25)));
}

TEST(Selectors, RefuseADrumWithoutChannels) {
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "fill the drum",
                      refusal(spread_bench("Selector", "d = 0.02", "")));
}

}  // namespace
}  // namespace psim::test
