#include <fmt/core.h>

#include <cmath>

#include "tests/components/guides/probes.hpp"

namespace psim::test {
namespace {

using kernel::kDegree;
using kernel::kPi;

constexpr const char* kPerfect = "R0 = 1\nm = 1000\nalpha = 0\n";

}  // namespace

class GuideTypes : public ::testing::TestWithParam<std::pair<const char*, const char*>> {
 protected:
  static std::string guide(const std::string& keys) {
    return component("guide", GetParam().first, keys + GetParam().second);
  }
};

TEST_P(GuideTypes, ReflectByTheSupermirrorCurve) {
  // Each ray reflects once, at 1 degree, on the side or the top.
  const std::string toml =
      beam(1,
           "vz /= 1.5 + 6 * rand01(); double across = vz * tan(DEG2RAD); if (_uid % 2) vx = across; else vy "
           "= across;") +
      guide("w1 = 0.02\nh1 = 0.02\nl = 1\nR0 = 0.98\nQc = 0.0219\nalpha = 5\nm = 3\nW = 0.004\n") +
      component("out", "L_monitor", "at = [0, 0, 1]\nLmin = 2.8\nLmax = 7\nnL = 42");
  EXPECT_TRUE(follows(run_guide(toml, 100000).monitor("out"), [](double wavelength) {
    return supermirror(4 * kPi * std::sin(kDegree) / wavelength, 0.98, 0.0219, 5, 3, 0.004) /
           (6 * std::cos(kDegree));
  }));
}

TEST_P(GuideTypes, FoldAStraightLine) {
  // Unfolded, the ray ends 47 mm to the side and 71 mm down: two reflections and four.
  const Outcome outcome =
      run_guide(beam(4, "vx = 0.0047 * vz; vy = -0.0071 * vz;") +
                guide("w1 = 0.02\nh1 = 0.02\nl = 10\nR0 = 0.5\nm = 9\nQc = 1\n") + probe("end", 10, "1") +
                probe("x_end", 10, "x") + probe("y_end", 10, "y"));
  EXPECT_TRUE(agrees(outcome.intensity("end"), 1.0 / 64));
  EXPECT_NEAR(outcome.intensity("x_end").value * 64, 0.007, 1e-12);
  EXPECT_NEAR(outcome.intensity("y_end").value * 64, 0.009, 1e-12);
}

TEST_P(GuideTypes, TurnARayByTwiceTheTaper) {
  const Outcome outcome = run_guide(
      beam(4, "x = 0.015;") + guide(std::string("w1 = 0.04\nw2 = 0.02\nh1 = 0.04\nl = 1\n") + kPerfect) +
      probe("angle", 1, "atan2(vx, vz)") + probe("lambda", 1, "wavelength()"));
  EXPECT_NEAR(outcome.intensity("angle").value, -2 * std::atan(0.01), 1e-12);
  EXPECT_NEAR(outcome.intensity("lambda").value, 4, 1e-12);
}

TEST_P(GuideTypes, TransferAllBrillianceWhenPerfect) {
  const std::string filled =
      beam(5, "x = 0.015 * randpm1(); y = 0.03 * randpm1(); vx = 9 * randpm1(); vy = 9 * randpm1();");
  for (const Precision precision : kBothPrecisions) {
    RunOptions run_options = in_precision(precision, 100000);
    const Outcome outcome =
        run(filled + guide(std::string("w1 = 0.03001\nh1 = 0.06001\nl = 30\n") + kPerfect) +
                component("out", "PSD_monitor",
                          "at = [0, 0, 30]\nxwidth = 0.03002\nyheight = 0.06002\nnx = 4\nny = 4"),
            run_options);
    EXPECT_EQ(outcome.rays("out"), 100000);
    EXPECT_TRUE(agrees(outcome.intensity("out"), 1));
    EXPECT_TRUE(bins_agree(outcome.monitor("out"), [](int /*bin*/) { return 1.0 / 16; }));
  }
}

TEST_P(GuideTypes, WithAbsorbingWallsCollimate) {
  // Of rays spread evenly over the angles that can pass, half pass in each direction.
  const std::string filled = beam(
      5,
      "x = 0.01 * randpm1(); y = 0.01 * randpm1(); vx = 0.01 * vz * randpm1(); vy = 0.01 * vz * randpm1();");
  EXPECT_TRUE(
      agrees(run_guide(filled + guide("w1 = 0.02\nh1 = 0.02\nl = 2\nm = 0\n") + probe("end", 2, "1"), 100000)
                 .intensity("end"),
             0.25));
}

TEST_P(GuideTypes, LetRaysHopAlongTheFloor) {
  const Outcome outcome = run_guide(
      beam(20) + guide(std::string("w1 = 0.01\nh1 = 0.01\nl = 20\n") + kPerfect) + probe("y_end", 20, "y"),
      100, true);
  // The ray is back at its first height after twice the time to fall 5 mm, and so on.
  const double period = 2 * std::sqrt(2 * 0.005 / 9.81);
  const double from_top = std::remainder(20 / speed_of(20), period);
  EXPECT_NEAR(outcome.intensity("y_end").value, -9.81 / 2 * from_top * from_top, 1e-12);
  EXPECT_NEAR(outcome.intensity("y_end").value, -3.47e-3, 0.005e-3);
}

TEST_P(GuideTypes, ConserveEnergyUnderGravityAndLoseNoRay) {
  const std::string cold = beam(30,
                                "x = 0.009 * randpm1(); y = 0.009 * randpm1(); vx = 0.5 * randpm1(); vy = "
                                "0.5 * randpm1(); vz = sqrt(130 * 130 - vx * vx - vy * vy - 2 * 9.81 * y);");
  const Outcome outcome = run_guide(
      cold + guide(std::string("w1 = 0.02\nh1 = 0.02\nw2 = 0.03\nh2 = 0.015\nl = 20\n") + kPerfect) +
          probe("inside", 20, "fabs(x) <= 0.015 && fabs(y) <= 0.0075") +
          probe("kept_energy", 20, "fabs(vx * vx + vy * vy + vz * vz + 2 * 9.81 * y - 130 * 130) < 1e-7"),
      50000, true);
  EXPECT_NEAR(outcome.intensity("inside").value, 1, 1e-9);
  EXPECT_NEAR(outcome.intensity("kept_energy").value, 1, 1e-9);
}

// These cover the three kernels: plain, with a coating for each wall, and with channels.
INSTANTIATE_TEST_SUITE_P(Guides, GuideTypes,
                         ::testing::Values(std::pair("Guide", ""),
                                           std::pair("Guide_gravity", "mtop = '-1'\n"),
                                           std::pair("Guide_gravity", "nslit = '1'\n")));

TEST(GuideGravity, HasACoatingForEachWall) {
  const double q = 4 * kPi * std::sin(std::atan(0.015)) / 4;
  const std::string coatings =
      "w1 = 0.02\nh1 = 0.02\nl = 1\nmleft = 2\nmright = 3\nmtop = 0\nm = 4\naright = 2\nabottom = 3\n";
  const std::string toml =
      beam(4,
           "double v = vz; vz = v / hypot(1, 0.015); vx = 0.015 * vz * ((_uid % 4 == 0) - (_uid % 4 == 1)); "
           "vy = 0.015 * vz * ((_uid % 4 == 2) - (_uid % 4 == 3));") +
      component("guide", "Guide_gravity", coatings) + probe("left", 1, "4 * (vx < 0)") +
      probe("right", 1, "4 * (vx > 0)") + probe("top", 1, "4 * (vy < 0)") +
      probe("bottom", 1, "4 * (vy > 0)");
  const Outcome outcome = run_guide(toml);
  EXPECT_NEAR(outcome.intensity("left").value, supermirror(q, 0.995, 0.0218, 4.38, 2, 0.003), 1e-7);
  EXPECT_NEAR(outcome.intensity("right").value, supermirror(q, 0.995, 0.0218, 2, 3, 0.003), 1e-7);
  EXPECT_EQ(outcome.intensity("top").value, 0);
  EXPECT_NEAR(outcome.intensity("bottom").value, supermirror(q, 0.995, 0.0218, 3, 4, 0.003), 1e-7);
}

TEST(GuideGravity, BladesTakeTheirShareAndHoldRaysInTheirChannel) {
  const std::string filled =
      beam(5, "x = 0.025 * randpm1(); y = 0.02 * randpm1(); vx = 5 * randpm1(); sx = x;");
  const std::string guide = component(
      "guide", "Guide_gravity",
      std::string("w1 = 0.05\nw2 = 0.026\nh1 = 0.04\nl = 4\nnslit = 3\nnhslit = 2\nd = 0.004\n") + kPerfect);
  // The middle channel is 14 mm wide at the entrance, and 6 mm at the exit.
  const Outcome outcome =
      run_guide(filled + guide + probe("all", 4, "1") +
                    probe("strayed", 4, "(fabs(sx) < 0.007) != (fabs(x) < 0.003) || fabs(x) > 0.013"),
                100000);
  EXPECT_TRUE(agrees(outcome.intensity("all"), 0.042 / 0.05 * 0.036 / 0.04));
  EXPECT_EQ(outcome.intensity("strayed").value, 0);
}

TEST(GuideGravity, ChamfersAbsorbTheirShareOfAWall) {
  // Each ray reflects once, and the reflections are spread evenly over a side.
  const std::string lit = beam(5, "x = 0.02 * rand01(); y = 0.02 * randpm1(); vx = 0.01 * vz;");
  const std::string guide =
      std::string("w1 = 0.04\nh1 = 0.04\nl = 2\nnelements = 4\nchamfers_z = 0.05\nchamfers_lr = 0.005\n") +
      kPerfect;
  EXPECT_TRUE(
      agrees(run_guide(lit + component("guide", "Guide_gravity", guide) + probe("all", 2, "1"), 100000)
                 .intensity("all"),
             0.8 * 0.75));
}

TEST(GuideGravity, WavinessSpreadsTheReflectionByTwiceItsAngle) {
  const std::string guide = std::string("w1 = 0.04\nh1 = 0.04\nl = 1.5\nwavy_z = 0.05\n") + kPerfect;
  const std::string toml =
      beam(5, "vx = vz * tan(DEG2RAD);") + component("guide", "Guide_gravity", guide) +
      component("angles", "Divergence_monitor", "at = [0, 0, 1.5]\nnh = 200\nnv = 1\nmaxdiv_h = 1.25");
  const double sigma = 2 * 0.05 / std::sqrt(8 * std::log(2.0));
  const auto below = [&](int edge) {
    return std::erfc(-(-1.25 + edge * 0.0125 + 1) / sigma / std::sqrt(2.0)) / 2;
  };
  EXPECT_TRUE(bins_agree(run_guide(toml, 100000).monitor("angles"),
                         [&](int bin) { return below(bin + 1) - below(bin); }));
}

TEST(GuideGravity, RotatingItIsAFermiChopper) {
  // Black channels of 2 mm by 20 mm pass a triangle in angle, of half-width about 0.1 rad, twice a turn.
  const std::string toml =
      beam(2, "x = 0.01 * randpm1(); t = 0.01 * rand01();") +
      component(
          "guide", "Guide_gravity",
          "at = [0, 0, 1]\nw1 = 0.04\nh1 = 0.04\nl = 0.02\nm = 0\nnslit = 20\nd = 0\nnu = 100\nphase = 30") +
      probe("all", 2, "1");
  const double open = integrate([](double angle) { return 1 - std::tan(angle) / 0.1; }, 0, std::atan(0.1));
  EXPECT_TRUE(agrees(run_guide(toml, 400000).intensity("all"), 4 * open / (2 * kPi)));
}

TEST(GuideGravity, JudgesARayInsideItByTheWallsThere) {
  // Halfway, the guide is 60 mm wide and the beam is 80 mm wide.
  const auto passing = [](const std::string& keys) {
    return run_guide(beam(4, "x = 0.04 * randpm1(); z = 0.5;") +
                         component("guide", "Guide_gravity",
                                   "w1 = 0.03\nw2 = 0.09\nh1 = 0.03\nl = 1\n" + keys + kPerfect) +
                         probe("all", 1, "1"),
                     20000)
        .intensity("all");
  };
  EXPECT_TRUE(agrees(passing(""), 0.75));
  EXPECT_TRUE(agrees(passing("nslit = '1'\n"), 0.75));
  EXPECT_TRUE(agrees(passing("nslit = 4\nd = 0.002\n"), (0.06 - 3 * 0.002) / 0.08));
}

TEST(GuideGravity, CountsTheRaysPastItsTurnedEntrance) {
  const auto trace = [](double start, const std::string& keys) {
    return run_guide(
        beam(4, fmt::format("x = 0.01 * randpm1(); z = {}; t = rand01();", start)) +
            component("guide", "Guide_gravity", "w1 = 0.03\nh1 = 0.03\nl = 0.02\nm = 0\n" + keys) +
            probe("all", 1, "1"),
        20000);
  };
  const Outcome touching = trace(0, "phase = 0.5");
  EXPECT_EQ(touching.rays("all") + touching.component("guide").past_entrance, 20000);
  const double depth_at_middle = 0.01 * (1 - std::cos(0.5 * kDegree));
  EXPECT_TRUE(
      agrees(touching.intensity("all"), 0.5 + (10e-6 - depth_at_middle) / std::sin(0.5 * kDegree) / 0.02));
  EXPECT_EQ(trace(-0.02, "nu = 100").component("guide").past_entrance, 0);
}

TEST(GuideGravity, AbsorbsRaysTooSlowToClimbIt) {
  const std::string upright =
      component("guide", "Guide_gravity", "rotated = [-90, 0, 0]\nw1 = 1\nh1 = 1\nl = 1");
  const Outcome outcome = run_guide(
      beam(2, "vz = 0; vy = _uid % 2 ? 4.4 : 4.5;") + upright + component("top", "Monitor", "at = [0, 0, 1]"),
      100, true);
  EXPECT_EQ(outcome.rays("top"), 50);
  EXPECT_EQ(outcome.component("guide").not_a_number + outcome.component("top").not_a_number, 0);
}

TEST(GuideGravity, HasAGravityOfItsOwnAndCanBeRemoved) {
  const auto height = [](const std::string& keys) {
    return run_guide(beam(20) +
                     component("guide", "Guide_gravity", "w1 = 1\nh1 = 1\nl = 20\nG = -9.81\n" + keys) +
                     probe("y_end", 20, "y"))
        .intensity("y_end")
        .value;
  };
  EXPECT_NEAR(height(""), -50.146e-3, 0.0005e-3);
  EXPECT_EQ(height("nelements = 0"), 0);
}

}  // namespace psim::test
