// These tests cover --aim.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/formats/toml/reader.hpp"
#include "lib/runner/aim/stored.hpp"
#include "lib/runner/runner.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {
namespace {

RunOptions aimed_at(const std::string& monitor, RunOptions run_options = options()) {
  run_options.aim = {monitor};
  return run_options;
}

// The beam has 1 n/s, and is flat over 2 to 6 angstrom and over a square of 0.1 m.
std::string flat_beam(const std::string& script = "") {
  return component("source", "Source_div",
                   "xwidth = 0.1\nyheight = 0.1\nfocus_aw = 1e-6\nfocus_ah = 1e-6\nlambda0 = 4\ndlambda = 2\n"
                   "extend = 'p = 1.0 / mcget_ncount(); " +
                       script + "'") +
         component("all", "PSD_monitor", "at = [0, 0, 1]\nxwidth = 0.1\nyheight = 0.1\nnx = 10\nny = 10");
}

// A hundredth of the beam gets through.
std::string pinhole() {
  return component("hole", "Slit", "xmin = 0.01\nxmax = 0.02\nymin = -0.03\nymax = -0.02");
}
std::string spectrum() { return component("spectrum", "L_monitor", "Lmin = 2\nLmax = 6\nnL = 8"); }

std::string sample_and_detector(const std::string& keys = "") {
  return component("sample", "Incoherent", "at = [0, 0, 1]\nradius = 0.03\nyheight = 0.08\n" + keys) +
         component("arm", "Arm", "rotated = [0, 70, 0]") +
         component("detector", "L_monitor",
                   "at = [0, 0, 1]\nxwidth = 0.4\nyheight = 0.4\nLmin = 2\nLmax = 6\nnL = 8");
}

double variance_of(const Outcome& outcome, const std::string& monitor) {
  return std::pow(outcome.intensity(monitor).error, 2) * static_cast<double>(outcome.ncount);
}

void expect_same_bins(const Outcome& a, const Outcome& b, const std::string& name) {
  const MonitorResult &first = a.monitor(name), &second = b.monitor(name);
  EXPECT_TRUE(agrees(a.intensity(name), b.intensity(name)));
  for (std::size_t bin = 0; bin < first.bins.size(); ++bin)
    EXPECT_TRUE(agrees(first.estimate(first.bins[bin]), second.estimate(second.bins[bin]))) << bin;
}

TEST(Aim, KeepsEveryMeanAndBoundsWhatOtherMonitorsLose) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(flat_beam() + pinhole() + spectrum(), aimed_at("spectrum", in_precision(precision)));
    EXPECT_GT(outcome.rays("spectrum"), 50000);
    EXPECT_TRUE(agrees(outcome.intensity("spectrum"), 0.01));
    EXPECT_TRUE(bins_agree(outcome.monitor("spectrum"), [](int) { return 0.01 / 8; }));
    EXPECT_TRUE(bins_agree(outcome.monitor("all"), [](int) { return 0.01; }));
    for (const Sums& bin : outcome.monitor("all").bins) EXPECT_GT(bin.rays, 100 - 4.5 * 10);
  }
}

TEST(Aim, FindsABandThatNoSingleNumberShows) {
  const std::string band =
      component("band", "Arm", "extend = 'if (fmod(10 * (x + y) + 2, 1) > 0.05) ABSORB;'");
  const Outcome outcome = run(flat_beam() + band + spectrum(), aimed_at("spectrum"));
  EXPECT_TRUE(agrees(outcome.intensity("spectrum"), 0.05));
  EXPECT_LT(variance_of(outcome, "spectrum"), 0.05 * 0.95 / 3);
}

// The last bin has a millionth of the intensity of each other, and as many rays in a plain run.
TEST(Aim, DoesNotStarveAWeakFeature) {
  const std::string toml = flat_beam("if (wavelength() > 5.5) p *= 1e-6;") + pinhole() + spectrum();
  const MonitorResult aimed = run(toml, aimed_at("spectrum")).monitor("spectrum");
  const Estimate weak = aimed.estimate(aimed.bins[7]);
  EXPECT_TRUE(agrees(weak, 1e-6 * 0.01 / 8));
  EXPECT_LT(weak.error / weak.value, 1 / std::sqrt(1e5 * 0.01 / 8) / 3);
}

TEST(Aim, LearnsASamplesDrawsAndItsSplit) {
  const std::string toml = flat_beam() + pinhole() + sample_and_detector();
  const Outcome plain = run(toml, options(10'000'000));
  for (const Mode mode : kBothModes) {
    const Outcome aimed = run(toml, aimed_at("detector", with_mode(mode, options())));
    expect_same_bins(plain, aimed, "detector");
    // The source's boxes can gain no more than the pinhole's hundred.
    EXPECT_LT(variance_of(aimed, "detector"), variance_of(plain, "detector") / 200);
  }
}

// The first member takes a ray by chance, and the second takes those that it has put back.
TEST(Aim, KeepsTheMeanOfRaysThatAreRestoredOrSkip) {
  const std::string draw = "extend = 'if (rand01() < 0.02) { x = 0.2; SCATTER; }'";
  const std::string monitors =
      component("spread", "PSD_monitor", "at = [0, 0, 1]\nxwidth = 1\nyheight = 1\nnx = 3\nny = 1") +
      component("aside", "Monitor", "at = [0.2, 0, 0]\nyheight = 1");
  for (const std::string& chance :
       {component("first", "Arm", "group = 'g'\n" + draw) +
            component("second", "Arm", "group = 'g'\nextend = 'SCATTER;'"),
        component("first", "Arm", "extend = 'x = 0.2; if (rand01() > 0.02) RESTORE_NEUTRON();'"),
        component("first", "Arm", "when = 'rand01() < 0.02'\nextend = 'x = 0.2; rand01();'")}) {
    const Outcome outcome = run((beam(4) + chance).append(monitors), aimed_at("aside"));
    EXPECT_GT(outcome.rays("aside"), 30000) << chance;
    EXPECT_TRUE(bins_agree(outcome.monitor("spread"), [](int bin) {
      return bin == 0 ? 0 : bin == 1 ? 0.98 : 0.02;
    }));
  }
}

TEST(Aim, LeavesTheRaysPlainAheadOfAScriptThatReadsTheWeight) {
  const std::string cut = component("cut", "Arm", "extend = 'if (p * mcget_ncount() < 0.9) ABSORB;'");
  const std::string toml = flat_beam() + pinhole() + cut + spectrum();
  EXPECT_TRUE(same_results(run(toml), run(toml, aimed_at("spectrum"))));
}

TEST(Aim, GivesTheSameRaysWithAnyThreadsOrBackend) {
  const std::string toml = flat_beam() + pinhole() + sample_and_detector();
  RunOptions one = aimed_at("detector", options(20000)), three = one;
  one.backend = Backend::kCpu;
  one.threads = 1;
  three.threads = 3;
  EXPECT_TRUE(same_results(run(toml, one), run(toml, three)));
}

TEST(Aim, WhatWasStoredServesInPlaceOfLearningUnlessItIsDamaged) {
  const Instrument instrument =
      parse_toml_instrument(flat_beam() + pinhole() + sample_and_detector(), "a.toml");
  Runner runner;
  const auto run_with = [&](const std::string& monitor, std::span<const double> stored,
                            std::vector<double>* learned = nullptr) {
    Simulation simulation(instrument, aimed_at(monitor, options(5000)));
    simulation.reduce_variance(1, nullptr, stored);
    if (learned != nullptr) *learned = aim::numbers_of(*simulation.learned());
    return runner.run(simulation);
  };
  std::vector<double> numbers, again;
  const RunResult first = run_with("detector", {}, &numbers);
  EXPECT_TRUE(same_results(run_with("detector", numbers, &again), first));
  EXPECT_EQ(again, numbers);

  // The third number is the gain, which learning would put right.
  numbers[2] = 12345;
  run_with("detector", numbers, &again);
  EXPECT_EQ(again, numbers);
  const Simulation plain(instrument, options());
  constexpr std::size_t kFirstBox = 7;
  ASSERT_GT(numbers[kFirstBox - 1], 1);
  for (const std::size_t damaged :
       {std::size_t{0}, std::size_t{1}, kFirstBox - 1, kFirstBox, kFirstBox + 1}) {
    again = numbers;
    again[damaged] += damaged > kFirstBox ? -kernel::kBoxGrid : 1;
    EXPECT_FALSE(aim::learned_from(again, plain.chain())) << damaged;
  }
  EXPECT_FALSE(aim::learned_from(std::span(numbers).first(numbers.size() - 1), plain.chain()));
}

TEST(Aim, NamesAMonitorThatIsNotThere) {
  EXPECT_THAT(refusal(flat_beam() + spectrum(), aimed_at("spectrun")),
              ::testing::HasSubstr("Did you mean 'spectrum'?"));
}

}  // namespace
}  // namespace psim::test
