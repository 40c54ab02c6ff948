#include <cmath>

#include "kernels/core/number.hpp"
#include "tests/components/choppers/bench.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

using kernel::kDegree;

// At 4 angstrom the Bragg angle is 30 degrees. The beam meets the face at x > 0, and is turned towards +x.
const std::string kGraphiteAt30 = "DM = 4; rotated = [0, 30, 0];";
const std::string kReflected = "vx > 100";

TEST(FocusingMonochromators, HaveTheMosaicAsTheirRockingCurve) {
  for (const char* type : {"Monochromator_curved", "Monochromator_2foc"}) {
    for (const Precision precision : kBothPrecisions) {
      const std::string keys = kGraphiteAt30 + "NH = 1; NV = 1; zwidth = 0.1; mosaich = 30; mosaicv = 60";
      const Outcome outcome = run(spread_bench(type, keys, histogram_of("hits ? turn : 9", -1, 1)),
                                  options_with({{"fan", 0.6}}, 20000, precision));
      EXPECT_TRUE(follows(outcome.monitor("histogram"),
                          [](double turn) { return 0.35 * std::exp2(-std::pow(0.6 * turn / 0.25, 2)); }));
    }
  }
}

// A crystallite that leans by a lifts the ray by 2 a sin(theta); in the simpler model, cos(theta) times that.
TEST(FocusingMonochromators, SpreadTheBeamVertically) {
  const double lift = kBenchSpeed * 0.5 * kDegree / std::sqrt(8 * std::log(2.0));
  const std::pair<const char*, double> cases[] = {{"Monochromator_curved", lift},
                                                  {"Monochromator_2foc", lift * std::cos(30 * kDegree)}};
  for (const auto& [type, spread] : cases) {
    const Estimate narrow =
        bench_intensity(type, kGraphiteAt30, options(30000), kReflected + " && fabs(vy) < 3");
    EXPECT_TRUE(agrees(narrow, 0.7 * std::erf(3 / spread / std::sqrt(2.0)))) << type;
  }
}

// A parallel beam comes to a vertical focus at RV / (2 sin(theta)), where the image is one slab high.
TEST(FocusingMonochromators, FocusVerticallyAndLoseTheirGaps) {
  const std::string keys =
      kGraphiteAt30 + "NH = 1; NV = 8; yheight = 0.008; gap = 0.002; RV = 3; mosaich = 60; mosaicv = 1";
  const std::string focused = kReflected + " && fabs(y + vy * 3 / 989) < 0.0055";
  for (const char* type : {"Monochromator_curved", "Monochromator_2foc"}) {
    const RunOptions tall = options_with({{"height", 0.1}}, 20000);
    EXPECT_TRUE(agrees(bench_intensity(type, keys, tall, focused), 0.7 * 0.64)) << type;
    EXPECT_TRUE(agrees(bench_intensity(type, keys, tall),
                       type == std::string("Monochromator_2foc") ? 1 - 0.3 * 0.64 : 1));
  }
}

// On the circle through a point source, RH = distance / sin(theta), all the slabs see the same Bragg angle.
// Their centres lie in a plane instead, and each is flat over 1 mm, so a ray misses that angle a little.
TEST(FocusingMonochromators, FocusHorizontally) {
  const std::string keys = kGraphiteAt30 + "NV = 1; NH = 200; width = 0.2; gap = 0; mosaic = 60; RH = 8";
  const double sigma = kDegree / std::sqrt(8 * std::log(2.0)), fan = 0.6 * kDegree, step = 0.001 / 8;
  const auto rocking_curve = [&](double turn) {
    const double along_face = 4 * std::sin(turn) / std::sin(30 * kDegree - turn);
    const double miss = turn - std::asin(along_face / 8);
    return 0.7 * std::exp(-(miss * miss + step * step / 12) / (2 * sigma * sigma));
  };
  for (const char* type : {"Monochromator_curved", "Monochromator_2foc"}) {
    const Estimate reflected =
        bench_intensity(type, keys, options_with({{"back", 4}, {"fan", 0.6}}, 5000), kReflected);
    EXPECT_TRUE(agrees(reflected, integrate(rocking_curve, -fan, fan) / (2 * fan))) << type;
  }
}

TEST(Monochromator2foc, PassesRaysOnEitherSideOfTheBraggAngle) {
  for (const double wavelength : {2.0, 3.5, 4.5, 9.0}) {
    const RunOptions off_peak = options_with({{"lambda0", wavelength}}, 100);
    EXPECT_TRUE(agrees(bench_intensity("Monochromator_2foc", kGraphiteAt30, off_peak, "t == 0"), 1.0));
  }
}

class MonochromatorCurved : public WithDataFolder {};

TEST_F(MonochromatorCurved, TakesItsOrdersAndTables) {
  folder.write("reflected", "1 0.9\n4 0.6\n");
  folder.write("passed", "1 0.2\n4 0.8\n");
  const std::string keys = kGraphiteAt30 + "r0 = 0.5; t0 = 0.9; reflect = 'reflected'; transmit = 'passed';";
  for (const auto& [wavelength, order] : {std::pair{4.0, 0}, {2.0, 0}, {2.0, 2}, {2.0, 1}}) {
    const Outcome outcome = run(spread_bench("Monochromator_curved", keys + fmt::format("order = {}", order),
                                             count_where("on", "hits == 0") + count_where("off", kReflected)),
                                finding_files(options_with({{"lambda0", wavelength}}, 10000)));
    const double k = 2 * kernel::kPi / wavelength;
    const double reflectivity = order == 1 ? 0 : 0.5 * (1 - 0.1 * k);
    EXPECT_TRUE(agrees(outcome.intensity("off"), reflectivity));
    EXPECT_TRUE(agrees(outcome.intensity("on"), {(1 - reflectivity) * 0.9 * 0.2 * k, 1e-6}));
  }
}

TEST_F(MonochromatorCurved, RefusesSlabsThatDoNotFit) {
  for (const std::string keys : {"width = 0.004", "RV = 0.03", "NH = 0"}) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, keys,
                        refusal(spread_bench("Monochromator_curved", keys, "")));
  }
}

}  // namespace
}  // namespace psim::test
