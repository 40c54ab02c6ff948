// A seed fixes the rays, however the work is divided.
#include <cmath>

#include "tests/support/run.hpp"

namespace psim::test {
namespace {

// This has vector and scalar components, bounces, a script, a fractional split, and large and small tallies.
std::string busy_instrument() {
  return "[instrument]\ngravity = true\n" +
         component("source", "Source_simple",
                   "radius = 0.03\ndist = 1\nfocus_xw = 0.06\nfocus_yh = 0.06\nlambda0 = 5\ndlambda = "
                   "1\ngauss = 1") +
         component("guide", "Guide",
                   "repeat = 4\nat = [0, 0, 1.001]\nrotated = [0, 0.05, 0]\nw1 = 0.03\nh1 = 0.03\nl = 1") +
         component("spectrum", "L_monitor", "at = [0, 0, 1.01]\nLmin = 2\nLmax = 8") +
         component("sample", "Incoherent",
                   "at = [0, 0, 0.1]\nradius = 0.01\nyheight = 0.03\np_interact = 1\nsplit = 'auto'\nextend "
                   "= 'p *= 1 + "
                   "rand01();'") +
         component("sphere", "PSD_monitor_4PI", "nx = 60\nny = 60") +
         component("behind", "Monitor", "at = [0, 0, 2]\nxwidth = 5\nyheight = 5");
}

}  // namespace

class DivisionOfWork : public ::testing::TestWithParam<std::tuple<Mode, Precision>> {};

TEST_P(DivisionOfWork, ChangesNothing) {
  RunOptions plain = options();
  std::tie(plain.mode, plain.precision) = GetParam();
  plain.threads = 1;
  struct Sizes {
    int threads, numgangs, vecsize;
    std::uint64_t innerloop;
    std::vector<int> gpus;
    std::uint64_t ncount = 30011;
  };
  for (const Sizes& sizes :
       {Sizes{3, 1, 32, 0, {0}}, Sizes{2, 7, 256, 1000, {0, 0}}, Sizes{1, 300, 96, 37, {0}, 3001}}) {
    plain.ncount = sizes.ncount;
    const Outcome expected = run(busy_instrument(), plain);
    ASSERT_GT(expected.rays("behind"), sizes.ncount / 30);
    RunOptions divided = plain;
    divided.threads = sizes.threads;
    divided.numgangs = sizes.numgangs;
    divided.vecsize = sizes.vecsize;
    divided.innerloop = sizes.innerloop;
    divided.gpus = sizes.gpus;
    EXPECT_TRUE(same_results(expected, run(busy_instrument(), divided))) << sizes.innerloop;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, DivisionOfWork,
                         ::testing::Combine(::testing::Values(Mode::kFused, Mode::kFunnel),
                                            ::testing::Values(Precision::kDouble, Precision::kSingle)));

TEST(Seeds, BackendsAndPrecisionsDrawTheSameNumbers) {
  RunOptions reference = options(30011);
  reference.backend = Backend::kCpu;
  const Estimate expected = run(busy_instrument(), reference).intensity("sphere");
  RunOptions single = in_precision(Precision::kSingle, 30011);
  // Other rays would differ by about the error.
  EXPECT_NEAR(run(busy_instrument(), options(30011)).intensity("sphere").value, expected.value,
              1e-9 * expected.value);
  EXPECT_NEAR(run(busy_instrument(), single).intensity("sphere").value, expected.value,
              0.05 * expected.error);
}

TEST(Seeds, AutomaticSplitsDependOnNeitherSeedNorNcount) {
  // Each of the rays that pass has 4 or 5 copies, and all have one weight.
  const std::string toml =
      beam(2, "if (_uid % 9 > 1) ABSORB;") + component("out", "Monitor", "at = [0, 0, 1]\nsplit = 'auto'");
  const auto factor = [&](std::uint64_t ncount, std::uint64_t seed) {
    RunOptions run_options = options(ncount);
    run_options.seed = seed;
    const Sums total = run(toml, run_options).monitor("out").total;
    return static_cast<double>(total.rays) / total.w;
  };
  EXPECT_NEAR(factor(9, 1), 4.5, 0.02);
  EXPECT_NEAR(factor(90000, 77), factor(9, 1), 1e-9);
}

TEST(Counters, HoldMoreThan32Bits) {
  const std::uint64_t ncount = (std::uint64_t{1} << 32) + 5;
  RunOptions run_options = in_precision(Precision::kSingle, ncount);
  const Outcome outcome = run(component("all", "Monitor", "at = [0, 0, 1]"), run_options);
  EXPECT_EQ(outcome.rays("all"), 4294967301);
  EXPECT_EQ(outcome.intensity("all").value, 1);
}

class Benchmarks : public ::testing::TestWithParam<Precision> {};

TEST_P(Benchmarks, GiveTheAnswersInTheirHeaders) {
  constexpr double kRays = 1e6;
  RunOptions run_options = options(static_cast<std::uint64_t>(kRays));
  run_options.precision = GetParam();
  // The headers' figures are rounded, by up to half of their last digit.
  const Outcome guide = run(file_text("bench/guide.toml"), run_options);
  EXPECT_TRUE(agrees(guide.intensity("psd"), {4.7233e10, 0.00003e10}));
  EXPECT_TRUE(agrees({static_cast<double>(guide.rays("psd")) / kRays, std::sqrt(0.8313 * 0.1687 / kRays)},
                     {0.8313, 0.00003}));
  const Outcome direct = run(file_text("bench/direct.toml"), run_options);
  EXPECT_TRUE(agrees(direct.intensity("psd"), {1.29537e11, 0.000003e11}));
  EXPECT_EQ(direct.rays("psd"), kRays);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Benchmarks, ::testing::Values(Precision::kDouble, Precision::kSingle));

}  // namespace psim::test
