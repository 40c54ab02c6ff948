// An error bar is one standard deviation between seeds, also where a source ray hits many times.
#include <cmath>

#include "tests/support/modes.hpp"

namespace psim::test {
namespace {

constexpr int kSeeds = 200;

// This finds the ratio of the scatter between seeds to the quoted error.
class Calibration {
 public:
  void add(const Estimate& estimate) {
    sum_ += estimate.value;
    squares_ += estimate.value * estimate.value;
    variances_ += estimate.error * estimate.error;
  }

  double ratio() const {
    return std::sqrt((squares_ - sum_ * sum_ / kSeeds) / (kSeeds - 1) / (variances_ / kSeeds));
  }

 private:
  double sum_ = 0, squares_ = 0, variances_ = 0;
};

}  // namespace

class SplitErrors : public ::testing::TestWithParam<std::tuple<int, Mode>> {};

TEST_P(SplitErrors, MatchTheScatterBetweenSeeds) {
  const auto [copies, mode] = GetParam();
  const std::string toml = file_text("bench/split.toml");
  RunOptions run_options = with_mode(mode, options(20000, {{"copies", std::to_string(copies)}}));
  Calibration calibration;
  for (run_options.seed = 1; run_options.seed <= kSeeds; ++run_options.seed)
    calibration.add(run(toml, run_options).intensity("detector"));
  std::printf("scatter / error = %.3f\n", calibration.ratio());
  // 200 seeds give a scatter to 5 %, and this is three times that.
  EXPECT_NEAR(calibration.ratio(), 1, 0.15);
}

INSTANTIATE_TEST_SUITE_P(Errors, SplitErrors,
                         ::testing::Combine(::testing::Values(1, 10, 100),
                                            ::testing::Values(Mode::kFused, Mode::kFunnel)));

class RepeatedHits : public ::testing::TestWithParam<Mode> {};

// Whatever repeats a hit without changing it adds no information, so the sums must be those without it.
TEST_P(RepeatedHits, AreAddedBeforeSquaring) {
  const auto sums_of = [&](const std::string& keys, const std::string& script) {
    const std::string image =
        component("image", "PSD_monitor", "nx = 70\nny = 70\nrestore_neutron = 1\n" + keys);
    return run(beam(2, "x = 0.05 * randpm1(); y = 0.05 * randpm1(); p *= rand01();" + script) + image,
               with_mode(GetParam(), options(20000)))
        .monitor("image");
  };
  const MonitorResult once = sums_of("", "");
  std::vector<MonitorResult> repeats = {sums_of("split = 40", ""),
                                        sums_of("jump = { to = 'myself', iterate = 4 }", "p /= 4;")};
  if (GetParam() == Mode::kFunnel) repeats.push_back(sums_of("split = 40\ndevice = 'cpu'", ""));
  for (const MonitorResult& repeated : repeats) {
    EXPECT_NEAR(repeated.total.w2, once.total.w2, 1e-10 * once.total.w2);
    for (std::size_t i = 0; i < once.bins.size(); ++i)
      ASSERT_NEAR(repeated.bins[i].w2, once.bins[i].w2, 1e-10 * once.bins[i].w2);
  }
}

// Each ray brings a weight of 1 to each of four bins, and so 4 to the total.
TEST_P(RepeatedHits, InDifferentBinsAreAddedForTheTotal) {
  const std::string toml =
      beam(2, "x = -0.0375;") +
      component("image", "PSD_monitor",
                "nx = 4\nny = 1\nextend = 'x += 0.025;'\njump = { to = 'myself', iterate = 4 }");
  const MonitorResult image = run(toml, with_mode(GetParam(), options(1000))).monitor("image");
  EXPECT_EQ(image.total.w2, 1000 * 16);
  for (const Sums& bin : image.bins) EXPECT_EQ(bin.w2, 1000);
}

// A few source rays make far more copies than one batch of a GPU can hold.
TEST_P(RepeatedHits, SurviveOverflowingBuffers) {
  const std::string toml =
      beam(2) +
      component("many", "Arm", "split = 3000\nextend = 'x = 0.05 * randpm1(); y = 0.05 * randpm1();'") +
      component("image", "PSD_monitor", "nx = 500\nny = 500\nsplit = 2");
  const bool on_gpu = options().backend == Backend::kGpu;
  const std::uint64_t ncount = on_gpu ? 20000 : 100;
  const Sums total = run(toml, with_mode(GetParam(), options(ncount))).monitor("image").total;
  EXPECT_EQ(total.rays, ncount * 6000);
  EXPECT_NEAR(total.w2, static_cast<double>(ncount), 1e-10 * static_cast<double>(ncount));
}

// The same must hold in a host section, and before one.
TEST(HostSection, SurvivesOverflowingBuffers) {
  const std::string many =
      component("many", "Arm", "split = 100000\nextend = 'x = 0.05 * randpm1(); y = 0.05 * randpm1();'");
  const std::string image = component("image", "PSD_monitor", "nx = 1000\nny = 1000");
  const std::uint64_t ncount = options().backend == Backend::kGpu ? 60 : 2;
  const std::vector<std::string> instruments = {many + "device = 'cpu'\n" + image,
                                                many + image + component("last", "Arm", "device = 'cpu'")};
  for (const std::string& toml : instruments) {
    const Sums total = run(beam(2) + toml, options(ncount)).monitor("image").total;
    EXPECT_EQ(total.rays, ncount * 100000);
    EXPECT_NEAR(total.w2, static_cast<double>(ncount), 1e-10 * static_cast<double>(ncount));
  }
}

TEST(Means, HaveTheirErrorInSinglePrecisionToo) {
  RunOptions single = in_precision(Precision::kSingle, 10000);
  const std::string toml = beam(2, "t = 2e-3 + 1e-6 * randpm1();") +
                           component("mean", "Monitor_nD", "xwidth = 1\nyheight = 1\noptions = 'x signal=t'");
  // 10,000 uniform values give their own standard deviation to 0.45 %.
  EXPECT_NEAR(run(toml, single).intensity("mean").error, 1e-6 / std::sqrt(3 * 10000.0), 0.02 * 5.8e-9);
}

INSTANTIATE_TEST_SUITE_P(Errors, RepeatedHits, ::testing::Values(Mode::kFused, Mode::kFunnel));

}  // namespace psim::test
