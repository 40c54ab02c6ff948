// These tests cover --roulette and --split auto.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/run.hpp"

namespace psim::test {
namespace {

RunOptions with_roulette(double share, Mode mode = Mode::kAuto) {
  RunOptions run_options = options();
  run_options.roulette = share;
  run_options.mode = mode;
  return run_options;
}

// Half the rays weigh 1 and go left, the others weigh 0.001 and go right.
std::string heavy_and_light() { return beam(2, "x = _uid % 2 ? 0.01 : -0.01; p *= _uid % 2 ? 1e-3 : 1;"); }

std::string two_pixels(const std::string& keys = "") {
  return component("pixels", "PSD_monitor", "at = [0, 0, 1]\nnx = 2\nny = 1\n" + keys);
}

// Returns the mean number of copies, from a monitor that counts them all.
double copies_chosen(const std::string& before, const std::string& after) {
  RunOptions run_options = options(20000);
  run_options.split_auto = true;
  run_options.losses = true;
  const Outcome outcome = run(beam(2, before) + component("ahead", "Arm") +
                                  component("fork", "Arm", "split = 3\nextend = '''" + after + "'''") +
                                  component("out", "Monitor", "at = [0, 0, 1]"),
                              run_options);
  return static_cast<double>(outcome.component("fork").rays_entering) /
         static_cast<double>(outcome.component("ahead").rays_entering);
}

}  // namespace

class Roulette : public ::testing::TestWithParam<Mode> {};

// The typical weight is (1 + 1e-6) / (1 + 1e-3), so that light rays win 0.1998, with a chance of 1 in 199.8.
TEST_P(Roulette, ThinsLightRaysAndKeepsTheirMean) {
  const MonitorResult pixels =
      run(heavy_and_light() + two_pixels("split = 2"), with_roulette(0.1, GetParam())).monitor("pixels");
  EXPECT_EQ(pixels.bins[0].rays, 100000);
  EXPECT_TRUE(agrees(pixels.estimate(pixels.bins[0]), 0.5));
  const double winners = 50000 / 199.8;
  EXPECT_TRUE(agrees({static_cast<double>(pixels.bins[1].rays) / 2, std::sqrt(winners)}, winners));
  const Estimate light = pixels.estimate(pixels.bins[1]);
  EXPECT_TRUE(agrees(light, 0.5e-3));
  EXPECT_NEAR(light.error / light.value, std::sqrt(2.0 / static_cast<double>(pixels.bins[1].rays)), 1e-3);
}

TEST_P(Roulette, DrawsTheSameOnEveryBackend) {
  RunOptions reference = with_roulette(0.1);
  reference.backend = Backend::kCpu;
  const std::string toml = heavy_and_light() + two_pixels("split = 2");
  EXPECT_TRUE(same_results(run(toml, reference), run(toml, with_roulette(0.1, GetParam()))));
}

// This happens when a sample sends a few light rays to a detector, and lets the heavy beam pass.
TEST_P(Roulette, SparesLightRaysThatALaterMonitorDependsOn) {
  const std::string toml = heavy_and_light() + two_pixels() +
                           component("stop", "Arm", "split = 3\nextend = 'if (x < 0) ABSORB;'") +
                           component("detector", "Monitor", "at = [0, 0, 1]");
  EXPECT_EQ(run(toml, with_roulette(0.1, GetParam())).rays("detector"), 150000);
}

INSTANTIATE_TEST_SUITE_P(Modes, Roulette, ::testing::Values(Mode::kFused, Mode::kFunnel));

TEST(RouletteIsNotPlayed, BeforeAnythingThatIgnoresAWeight) {
  const std::vector<std::string> ends = {
      two_pixels("extend = 'p = 1;'"),
      two_pixels("extend = 'if (p < 1e-9) ABSORB;'"),
      two_pixels("extend = 'p *= p;'"),
      two_pixels("when = 'p > 0'"),
      two_pixels() + component("again", "Source_div",
                               "xwidth = 1\nyheight = 1\nfocus_aw = 1\nfocus_ah = 1\nlambda0 = 2"),
      two_pixels() + component("mean", "Monitor_nD", "xwidth = 1\nyheight = 1\noptions = 'x signal=log p'"),
      two_pixels() +
          component("weights", "Monitor_nD", "xwidth = 1\nyheight = 1\noptions = 'p limits=[0 1]'")};
  for (const std::string& end : ends)
    EXPECT_EQ(run(heavy_and_light() + end, with_roulette(0.1)).rays("pixels"), 100000) << end;
}

TEST(RouletteIsPlayed, BeforeAScriptThatOnlyScalesTheWeight) {
  for (const std::string script :
       {"p *= 2;", "p *= 1 + _uid % 2;", "p /= 1 + x * x;", "if (x < 1) p *= exp(-x);"}) {
    const std::string toml = heavy_and_light() + two_pixels("extend = '" + script + "'");
    EXPECT_LT(run(toml, with_roulette(0.1)).rays("pixels"), 51000) << script;
  }
}

// With a chance a of reaching the split and b of going on from it, the variances are a (1 - a) b^2 before and
// a b (1 - b) after. The work is 3 before, and for each copy 6 and b times the monitor's 3.
TEST(SplitAuto, ComesNearKahnsOptimum) {
  const double a = 0.1, b = 0.05;
  const auto work_times_variance = [&](double copies) {
    return (3 + a * copies * (6 + 3 * b)) * (a * (1 - a) * b * b + a * b * (1 - b) / copies);
  };
  const double best = std::sqrt((1 - b) / ((1 - a) * b) * 3 / (a * (6 + 3 * b)));
  // psim takes three quarters of the best factor, which costs up to 2 %. The pilot knows that factor to 5 %.
  EXPECT_LT(work_times_variance(copies_chosen("if (rand01() > 0.1) ABSORB;", "if (rand01() > 0.05) ABSORB;")),
            work_times_variance(0.75 * (1 - 4.5 * 0.05) * best));
}

TEST(SplitAuto, MakesNoCopiesWhereTheyWouldAllEndAlike) {
  EXPECT_EQ(copies_chosen("if (rand01() > 0.1) ABSORB;", "x = 0;"), 1);
}

TEST(SplitAuto, KeepsAFactorThatDecidesOnTheIntensity) {
  for (const char* script : {"p = 1;", "if (p * mcget_ncount() > 0.5) ABSORB;"})
    EXPECT_EQ(copies_chosen("if (rand01() > 0.1) ABSORB;", script), 3) << script;
}

TEST(Splits, BeforeASourceWouldMultiplyItsIntensity) {
  const std::string source = "radius = 0.01\ndist = 1\nfocus_xw = 0.1\nfocus_yh = 0.1\nlambda0 = 2\n";
  for (const std::string& toml :
       {component("source", "Source_simple", source + "split = 10"),
        component("fork", "Arm", "split = 'auto'") + component("source", "Source_simple", source)})
    EXPECT_THAT(refusal(toml), ::testing::HasSubstr("this split multiplies the intensity"));
  EXPECT_EQ(refusal(component("source", "Source_simple", source + "split = 1")), "");
}

// The chopper stands open while it looks for its phase, and then stops most rays.
TEST(Splits, ReplaceTheRaysThatASelfPhasedChopperAbsorbs) {
  const Outcome outcome =
      run(beam(4, "vz += 20 * randpm1(); x = 0.005 * randpm1();") +
          component("chopper", "FermiChopper",
                    "at = [0, 0, 5]\nnu = 200\nlength = 0.02\nw = 0.001\nnslit = 30\nzero_time = 2") +
          component("out", "Monitor", "at = [0, 0, 1]\nsplit = 'auto'"));
  EXPECT_LT(outcome.intensity("out").value, 0.3);
  // The factor is from 400 arrivals or more.
  EXPECT_TRUE(agrees({static_cast<double>(outcome.rays("out")), 1e5 / 20}, 1e5));
}

TEST(SplitAuto, KeepsTheFilesFactorIfNoRayReachesTheMonitor) {
  EXPECT_EQ(copies_chosen("if (_uid % 8) ABSORB;", "ABSORB;"), 3);
}

}  // namespace psim::test
