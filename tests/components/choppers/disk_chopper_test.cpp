#include <cmath>
#include <numbers>

#include "tests/components/optics/flood.hpp"

namespace psim::test {
namespace {

// The axis lies 0.4 m below the beam. With nu = 50 a slit passes every 5 ms, and is open for 1 ms.
constexpr const char* kChopperDisc = "radius = 0.5\nyheight = 0.2\nnslit = 4\ntheta_0 = 18\n";

// Returns the times in the disc's plane, in bins of 50 us, of a pencil beam that is steady for 10 ms.
MonitorResult chopped_times(const std::string& keys, const std::string& script = "",
                            Precision precision = Precision::kDouble) {
  return run(beam(4, "t = 0.01 * rand01();" + script) +
                 component("chopper", "DiskChopper", kChopperDisc + keys) +
                 component("times", "TOF_monitor", "xwidth = 1\nyheight = 1\nnt = 200\ntmax = 1e4\n"),
             aperture_options(precision))
      .monitor("times");
}

// Returns the intensity per us of two pulses with blurred edges. The first is centred on this time.
std::function<double(double)> chopper_pulses(double centre, double blur = 1e-6) {
  return [=](double time) {
    const double offset = std::abs(std::remainder(time - centre, 5000));
    return 1e-4 *
           (std::erf((500 - offset) / blur / std::numbers::sqrt2) +
            std::erf((500 + offset) / blur / std::numbers::sqrt2)) /
           2;
  };
}

TEST(DiskChopper, OpensAtItsDelayOrPhaseInEitherSense) {
  for (const Precision precision : kBothPrecisions) {
    for (const char* keys :
         {"nu = 50\ndelay = 0.002\n", "nu = -50\ndelay = 0.002\n", "nu = 50\nphase = 36\n",
          "nu = -50\nphase = 36\n", "nu = 50\ndelay = 1000.002\n", "nu = 50\nphase = -54\n"}) {
      EXPECT_TRUE(follows(chopped_times(keys, "", precision), chopper_pulses(2000))) << keys;
    }
  }
}

TEST(DiskChopper, SweepsTowardsPositiveXIfNuIsPositive) {
  const std::string aside = "x = 0.4 * tan(9 * DEG2RAD);";
  EXPECT_TRUE(follows(chopped_times("nu = 50\ndelay = 0.002\n", aside), chopper_pulses(2500)));
  EXPECT_TRUE(follows(chopped_times("nu = -50\ndelay = 0.002\n", aside), chopper_pulses(1500)));
}

TEST(DiskChopper, JitterBlursTheEdges) {
  EXPECT_TRUE(follows(chopped_times("nu = 50\ndelay = 0.002\njitter = 2e-4\n"), chopper_pulses(2000, 200)));
}

TEST(DiskChopper, AsTheFirstGivesTheSamePulsesFromEveryRay) {
  const std::string keys = "nu = -50\ndelay = 0.003\nisfirst = 1\nn_pulse = 2\n";
  const std::string script = "t = 7; x = 0.4 * tan(9 * DEG2RAD);";
  const MonitorResult sharp = chopped_times(keys, script);
  EXPECT_EQ(sharp.total.rays, sharp.ncount);
  EXPECT_TRUE(follows(sharp, chopper_pulses(2500)));
  EXPECT_TRUE(follows(chopped_times(keys + "jitter = 2e-4\n", script), chopper_pulses(2500, 200)));
}

TEST(DiskChopper, StandingStillIsAWedge) {
  const double half_width = 0.4 * std::tan(3 * std::numbers::pi / 180);  // It is taken at the beam's centre.
  const std::pair<std::string, double> cases[] = {
      {"", half_width / 0.05}, {"delay = 3\n", half_width / 0.05}, {"phase = 60\n", 0}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [keys, share] : cases) {
      const Outcome outcome = flood_through("DiskChopper", "nu = 0\ntheta_0 = 6\nyheight = 0.2\n" + keys,
                                            aperture_options(precision), "t = 1000 * rand01();");
      EXPECT_TRUE(agrees(outcome.intensity("after"), share)) << keys;
    }
  }
}

TEST(DiskChopper, TakesItsSlitsAsAWidth) {
  const Outcome outcome =
      flood_through("DiskChopper", "nu = 100\nxwidth = 0.4\nyheight = 0.2\n", options(), "t = rand01();");
  EXPECT_TRUE(agrees(outcome.intensity("after"), 0.5));  // Three slits span 60 degrees each.
}

TEST(DiskChopper, AbsorbsAtTheHubAndBeyondTheRim) {
  const std::string keys = "nu = 100\ntheta_0 = 60\nyheight = 0.04\n";
  const std::string script = "x = 0; t = rand01();";
  EXPECT_TRUE(agrees(flood_through("DiskChopper", keys, options(), script).intensity("after"), 0.5 * 0.4));
  EXPECT_TRUE(agrees(
      flood_through("DiskChopper", keys + "abs_out = 0\n", options(), script).intensity("after"), 0.5 * 0.7));
}

// The window is open for 1 us, and a float resolves 60 us at these times: only exact phases get through.
TEST(DiskChopper, KeepsItsPhaseAtLongTimesInSinglePrecision) {
  const Outcome outcome =
      run(beam(4, "t = 600 + 10 * floor(40 * rand01());") +
              component("chopper", "DiskChopper", "nu = 277.7\nnslit = 1\ntheta_0 = 0.1\n") +
              component("after", "Monitor"),
          aperture_options(Precision::kSingle));
  EXPECT_EQ(outcome.rays("after"), outcome.ncount);
}

TEST(DiskChopper, RefusesNonsense) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "Give theta_0 or xwidth"},
      {"theta_0 = 120\n", "leave no disc"},
      {"theta_0 = 10\nyheight = 0.6\n", "yheight = 0.6"},
      {"xwidth = 0.6\n", "xwidth = 0.6"},
      {"theta_0 = 10\nisfirst = 1\nn_pulse = 0\n", "n_pulse = 0"}};
  for (const auto& [keys, words] : cases) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words,
                        refusal(flood() + component("chopper", "DiskChopper", "nu = 10\n" + keys)));
  }
}

}  // namespace
}  // namespace psim::test
