#include <cmath>

#include "kernels/core/number.hpp"
#include "tests/components/choppers/bench.hpp"
#include "tests/components/warnings.hpp"

namespace psim::test {
namespace {

using kernel::kPi;

// Returns what a channel passes, averaged over time. `beta` is the gap between the arcs of the ray and of the
// blades, over the channel's width.
double fermi_duty(double width, double length, double beta) {
  const double shape = beta < 0.25 ? 1 - 8.0 / 3 * beta * beta
                       : beta < 1  ? 16.0 / 3 * std::sqrt(beta) - 8 * beta + 8.0 / 3 * beta * beta
                                   : 0;
  return width / length / kPi * shape;
}

// The channels are 1 mm by 50 mm. A positive curvature suits a positive frequency.
double fermi_beta(double frequency, double curvature) {
  return std::abs(4 * kPi * frequency / kBenchSpeed - curvature) * 0.05 * 0.05 / 8 / 0.001;
}

// The beam is steady while the drum turns through a hundredth of a turn either way, about t = 0.
RunOptions one_opening(double frequency, Precision precision) {
  return options_with({{"width", 0.012}, {"start", -1 / kBenchSpeed}, {"span", 0.01 / std::abs(frequency)}},
                      100000, precision);
}
constexpr double kOpeningsPerHalfTurn = 25;

TEST(FermiChopper, PassesWhatTheBladesLeaveOfAnArc) {
  const std::pair<double, double> cases[] = {{50, 0}, {-150, 0}, {150, 1.9}, {-150, 1.9}, {-300, -2.5}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [frequency, curvature] : cases) {
      const std::string keys = fmt::format(
          "w = 0.001; nslit = 40; length = 0.05; eff = 0.8; nu = {}; curvature = {}", frequency, -curvature);
      EXPECT_TRUE(
          agrees(bench_intensity("FermiChopper", keys, one_opening(frequency, precision)),
                 0.8 * kOpeningsPerHalfTurn * fermi_duty(0.001, 0.05, fermi_beta(frequency, curvature))))
          << keys;
    }
  }
}

TEST(FermiChop2a, AlsoLosesTheThicknessOfItsBlades) {
  const std::pair<double, double> cases[] = {{150, 0.5}, {-150, -1}, {50, 0}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [frequency, radius] : cases) {
      const std::string keys = fmt::format(
          "len = 0.05; w = 0.0305; nchan = 20; bw = 5e-4; ymin = -1; ymax = 1; tc = 0; nu = {}; blader = {}",
          frequency, radius);
      const double beta = fermi_beta(frequency, radius == 0 ? 0 : 1 / radius);
      EXPECT_TRUE(agrees(bench_intensity("Fermi_chop2a", keys, one_opening(frequency, precision)),
                         kOpeningsPerHalfTurn * fermi_duty(0.001, 0.05, beta) / 1.5))
          << keys;
    }
  }
}

TEST(FermiChopper, OpensWhenItIsToldOrWhenTheRaysCome) {
  // The rays come within 5 us of 7.3 ms, and a channel is open for 64 us either way.
  const RunOptions pulse =
      options_with({{"width", 0.02}, {"start", 0.0073 - 1 / kBenchSpeed}, {"span", 5e-6}}, 20000);
  const std::string pack = "w = 0.002; nslit = 20; length = 0.05; nu = 100; curvature = -1.2706; eff = 1;";
  const double open = 1 - 2.5e-6 * 2 * kPi * 100 / 0.04;
  for (const char* keys : {"delay = 0.0073", "phase = -262.8"}) {
    EXPECT_TRUE(agrees(bench_intensity("FermiChopper", pack + keys, pulse), open)) << keys;
  }
  EXPECT_TRUE(agrees(bench_intensity("FermiChopper", pack + "zero_time = 2", pulse), {open, 0.002}));
  EXPECT_EQ(bench_intensity("FermiChopper", pack, pulse).value, 0);
  EXPECT_TRUE(agrees(
      bench_intensity("FermiChopper", pack + "zero_time = 1; delay = 0.0023", pulse, "t < 0.0025"), open));
}

const std::string kMirrorPack = "w = 2e-4; nslit = 100; length = 0.06; eff = 1; R0 = 1; m = 1; Qc = 1;";

TEST(FermiChopper, WithMirrorsAtRestIsAGuide) {
  for (const Precision precision : kBothPrecisions) {
    const RunOptions slanted = options_with({{"width", 0.01}, {"heading", 0.5}}, 20000, precision);
    const double bounces = 0.06 * std::tan(0.5 * kernel::kDegree) / 2e-4;  // This comes to 2.6.
    const std::string keys = kMirrorPack + "nu = 0";
    EXPECT_TRUE(agrees(bench_intensity("FermiChopper", keys, slanted, "hits == 5 && vx > 8.6"), 3 - bounces));
    EXPECT_TRUE(
        agrees(bench_intensity("FermiChopper", keys, slanted, "hits == 6 && vx < -8.6"), bounces - 2));
  }
}

// A turning mirror conserves the energy less the angular speed times the angular momentum.
TEST(FermiChopper, WithTurningMirrorsLosesNoRayAndKeepsJacobisIntegral) {
  const std::string kept =
      "hits > 3 && fabs((vx * vx + vz * vz - pow(2 * PI * K2V / 4, 2)) / 2 - "
      "400 * PI * (z * vx - x * vz + width / 2 * side * 2 * PI * K2V / 4)) < 1";
  for (const Precision precision : kBothPrecisions) {
    const RunOptions pulse =
        options_with({{"width", 0.01}, {"start", -1 / kBenchSpeed}, {"span", 1e-5}}, 5000, precision);
    EXPECT_NEAR(bench_intensity("FermiChopper", kMirrorPack + "nu = 200; curvature = 1", pulse, kept).value,
                1, 1e-6);
  }
}

// Follows the ray through the slot in small steps.
bool clears_waisted_slot(double x, double time) {
  for (int step = -50; step <= 50; ++step) {
    const double z = 0.2 * step / 50;
    const double angle = 2 * kPi * 30 * (time + z / kBenchSpeed);
    const double along = z * std::cos(angle) - x * std::sin(angle);
    if (std::abs(x * std::cos(angle) + z * std::sin(angle)) > 0.03 + 0.1 * std::abs(along)) return false;
  }
  return true;
}

TEST(VerticalT0a, PassesWhatClearsItsSlot) {
  const auto share = [](double side) {
    return integrate([&](double wait) { return clears_waisted_slot(0.04 * side, 0.002 * wait) ? 0.25 : 0; },
                     -1, 1, 200);
  };
  const double expected = integrate(share, -1, 1, 80);
  for (const Precision precision : kBothPrecisions) {
    const RunOptions steady =
        options_with({{"width", 0.08}, {"height", 0.1}, {"start", 0.01 - 1 / kBenchSpeed}, {"span", 0.002}},
                     50000, precision);
    const std::string keys = "len = 0.4; w1 = 0.06; w2 = 0.1; nu = 30; tc = 0.01; ymin = -0.02; ymax = 0.04";
    EXPECT_TRUE(agrees(bench_intensity("Vertical_T0a", keys, steady), 0.6 * expected));
  }
}

TEST(FermiChopper, RefusesAPackThatDoesNotFit) {
  for (const std::string keys :
       {"nslit = 400", "xwidth = 0.1", "length = 0.1", "curvature = 30", "eff = 2"}) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, keys, refusal(spread_bench("FermiChopper", keys, "")));
  }
}

TEST(FermiChopper, ObjectsToCornersOutsideTheDrum) {
  const auto pack = [](const std::string& length) {
    return component("fermi", "FermiChopper", "xwidth = 0.06\nnslit = 6\nlength = " + length);
  };
  EXPECT_THAT(refusal(pack("0.07")), ::testing::HasSubstr("at most 0.052915,"));
  EXPECT_THAT(warnings_about(kInMcStasDialect + pack("0.07")), ::testing::HasSubstr("corners"));
  EXPECT_EQ(warnings_about(pack("0.052915")), "");
}

}  // namespace
}  // namespace psim::test
