#include <cmath>

#include "kernels/core/neutron.hpp"
#include "lib/chain/build.hpp"
#include "lib/formats/toml/reader.hpp"
#include "tests/components/monitors/fixture.hpp"
#include "tests/components/warnings.hpp"

namespace psim::test {
namespace {

TEST(MonitorND, LimitsOnOneBinHoldInEitherDialect) {
  const std::string toml =
      beam(2, "x = 0.2;") +
      component("m", "Monitor_nD", "xwidth = 1\nyheight = 1\noptions = 'x limits=[0 0.1] bins=1'");
  EXPECT_EQ(run(toml, options(10)).rays("m"), 0);
  EXPECT_EQ(run("[instrument]\ndialect = 'mcstas'\n" + toml, options(10)).rays("m"), 0);
}

TEST(MonitorND, MeasuresEveryQuantity) {
  constexpr double kK = kernel::kWavenumberPerSpeed;
  const auto degrees = [](double opposite, double adjacent) {
    return std::atan(opposite / adjacent) / kernel::kDegree;
  };
  const std::pair<std::string, double> cases[] = {
      {"x", -0.3},
      {"y", 0.4},
      {"z", 1.2},
      {"radius", 1.3},
      {"xy", -0.5},
      {"yz", std::sqrt(1.6)},
      {"xz", std::sqrt(1.53)},
      {"theta", degrees(-0.3, 1.2)},
      {"phi", std::asin(0.4 / 1.3) / kernel::kDegree},
      {"vx", 200},
      {"vy", -300},
      {"vz", 600},
      {"v", 700},
      {"vxy", 100 * std::sqrt(13)},
      {"vyz", 100 * std::sqrt(45)},
      {"vxz", 100 * std::sqrt(40)},
      {"kx", 200 * kK},
      {"ky", -300 * kK},
      {"kz", 600 * kK},
      {"k", 700 * kK},
      {"kxy", 100 * std::sqrt(13) * kK},
      {"kyz", 100 * std::sqrt(45) * kK},
      {"kxz", 100 * std::sqrt(40) * kK},
      {"lambda", 5.651477},
      {"energy", 2.561248},
      {"hdiv", degrees(2, 6)},
      {"vdiv", degrees(-3, 6)},
      {"angle", -std::acos(6.0 / 7) / kernel::kDegree},
      {"sx", 0.1},
      {"sy", -0.2},
      {"sz", 0.7},
      {"t", 0.25},
      {"p", 0.75},
      {"abs vy", 300},
      {"log vx", 2.30103},
      {"log vy", -100},
      {"log abs x", -0.5228787},
      {"user0", 4.5},
      {"user9", -7},
      {"user5", 600},
  };
  const std::string source = "[instrument]\nuservars = [\"real\", \"int whole\"]\n" +
                             beam(1,
                                  "x = -0.3; y = 0.4; z = 1.2; vx = 200; vy = -300; vz = 600; sx = 0.1; sy = "
                                  "-0.2; sz = 0.7; t = 0.25; p *= 3; real = 4.5; whole = -7;");
  const std::string users = "user0 = \"real\"\nuser9 = \"whole\"\nuser5 = \"vz\"";
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [words, value] : cases) {
      const double margin = 2e-6 * std::abs(value);
      const std::string window =
          fmt::format("previous {} limits=[{} {}] bins=1", words, value - margin, value + margin);
      const Outcome outcome = run(
          source + nd_monitor("packs", window, 0, users) + nd_monitor("single", window + " list", 0, users),
          in_precision(precision, 4));
      EXPECT_EQ(outcome.rays("packs"), 4) << words;
      EXPECT_EQ(outcome.rays("single"), 4) << words;
    }
  }
}

TEST(MonitorND, TwoVariablesMakeOneImage) {
  const Outcome outcome =
      run(white_beam() + nd_monitor("m", "x limits=[-0.02 0.02] bins=4, lambda limits=[0 4] bins=4"));
  ASSERT_EQ(outcome.monitors.size(), 1);
  EXPECT_TRUE(bins_agree(outcome.monitor("m"),
                         [](int bin) { return (bin / 4 == 1 || bin / 4 == 2) && bin % 4 >= 2 ? 0.125 : 0; }));
}

TEST(MonitorND, EachOfSeveralOutputsGetsWhatTheEarlierOnesAccepted) {
  const Outcome outcome =
      run(white_beam() + nd_monitor("m", "lambda limits=[2 4], x limits=[0 1], x, neutron bins=4"));
  EXPECT_TRUE(agrees(outcome.intensity("m"), 0.5));
  EXPECT_TRUE(agrees(outcome.intensity("m_x"), 0.25));
  EXPECT_EQ(outcome.rays("m_x_2"), outcome.rays("m_x"));
  EXPECT_TRUE(bins_agree(outcome.monitor("m_neutron"), [](int) { return 0.25 / 4; }));
}

TEST(MonitorND, ParametersOverrideTheOptions) {
  const Outcome outcome = run(white_beam() + nd_monitor("m", "lambda limits=[0 9] bins=3", 1,
                                                        "xwidth = 1\nyheight = 1\nbins = 7\nmin = 5"));
  EXPECT_EQ(outcome.monitor("m").bins.size(), 7);
  EXPECT_TRUE(agrees(outcome.intensity("m"), 0.25));
}

TEST(MonitorND, DefaultLimitsHideNoRay) {
  const std::string source = white_beam("vz *= 20; vx = 0.2 * vz; t = 3; sx = 1;");
  for (const char* words : {"energy", "v k", "dx", "t", "xy", "r", "sx", "log t", "log p", "energy min=200",
                            "x max=0.5", "e slit"}) {
    const Outcome outcome = run(source + nd_monitor("m", words) + nd_monitor("after", "", 2), options(30000));
    EXPECT_EQ(outcome.rays("m"), 30000) << words;
    EXPECT_EQ(outcome.rays("after"), 30000) << words;
  }
}

TEST(MonitorND, DefaultLimitsWidenToShowTheRaysAndTypedOnesStay) {
  const Outcome outcome = run(beam(4, "t = 3 * rand01();") + nd_monitor("wide", "t", 0) +
                              nd_monitor("from", "t min=2", 0) + nd_monitor("usual", "lambda", 0));
  const AxisLayout& axis = outcome.monitor("wide").layout.axes[0];
  EXPECT_EQ(axis.low, 0);
  EXPECT_NEAR(axis.high, 3.03, 0.01);
  EXPECT_TRUE(bins_agree(outcome.monitor("wide"), [&](int bin) {
    return (std::min((bin + 1) * axis.high / 20, 3.0) - bin * axis.high / 20) / 3;
  }));
  EXPECT_TRUE(agrees(outcome.intensity("from"), 1 / 3.0));
  EXPECT_EQ(outcome.monitor("usual").layout.axes[0].high, 100);
}

TEST(MonitorND, AnglesWrapRound) {
  for (const auto& [low, high] : {std::pair{135, 225}, {0, 360}, {-270, -90}, {200, 300}}) {
    for (const char* angle : {"theta", "hdiv"}) {
      const std::string words = fmt::format("{} limits=[{} {}] bins=9", angle, low, high);
      const double share = (high - low) / 360.0 / 9;
      const Outcome outcome = run(isotropic_beam() + nd_monitor("m", words, 0, "radius = 1"), options(20000));
      EXPECT_TRUE(bins_agree(outcome.monitor("m"), [&](int) { return share; })) << words;
    }
  }
}

TEST(MonitorND, BordersGatherWhatLiesOutside) {
  const Outcome outcome = run(white_beam() + nd_monitor("m", "lambda limits=[3 4.5] bins=3 with borders"));
  EXPECT_TRUE(bins_agree(outcome.monitor("m"), [](int bin) {
    return bin == 0 ? 0.375 : bin == 1 ? 0.125 : 0.5;
  }));
}

TEST(MonitorND, CaptureFluxLeavesTheWeightAlone) {
  const Outcome outcome =
      run(white_beam() + nd_monitor("m", "capture per cm2", 1, "xwidth = 0.05\nyheight = 0.04") +
          nd_monitor("after", "", 2));
  EXPECT_TRUE(agrees(outcome.intensity("m"), 4 / 1.7985 / 20));
  EXPECT_TRUE(agrees(outcome.intensity("after"), 1.0));
}

TEST(MonitorND, SlitAbsorbsWhatItDoesNotCountUnlessParallel) {
  const auto passing = [](const std::string& words) {
    return run(white_beam() +
               nd_monitor("m", "lambda limits=[2 3] " + words, 1, "xwidth = 0.01\nyheight = 1") +
               nd_monitor("after", "", 2))
        .intensity("after");
  };
  EXPECT_TRUE(agrees(passing(""), 1.0));
  EXPECT_TRUE(agrees(passing("slit"), 0.125));
  EXPECT_TRUE(agrees(passing("slit parallel"), 1.0));
}

TEST(MonitorND, ScattersOnlyWhatItCounts) {
  const Outcome outcome = run("[instrument]\nuservars = [\"seen\"]\n" + white_beam() +
                              nd_monitor("m", "lambda limits=[2 3]", 1,
                                         "xwidth = 0.01\nyheight = 1\nextend = \"seen = SCATTERED;\"") +
                              nd_monitor("after", "previous user1 limits=[0.5 1.5]", 2, "user1 = \"seen\""));
  EXPECT_TRUE(agrees(outcome.intensity("m"), 0.125));
  EXPECT_EQ(outcome.rays("after"), outcome.rays("m"));
}

// With a weight of 1 / lambda, the mean from a to b is (b - a) / ln(b / a).
TEST(MonitorND, SignalIsAMeanWeightedByIntensity) {
  const Outcome outcome =
      run(white_beam("p *= vz;") + nd_monitor("m", "signal=lambda, lambda limits=[2 6] bins=2"));
  const MonitorResult& monitor = outcome.monitor("m");
  EXPECT_EQ(monitor.layout.unit, "angstrom");
  EXPECT_TRUE(agrees(monitor.estimate(monitor.bins[0]), 2 / std::log(2)));
  EXPECT_TRUE(agrees(monitor.estimate(monitor.bins[1]), 2 / std::log(1.5)));
  const double mean = 4 / std::log(3);
  const double residual2 = integrate([&](double x) { return kernel::square(1 - mean / x) / 4; }, 2, 6);
  EXPECT_NEAR(monitor.estimate(monitor.total).error, mean * std::sqrt(residual2 / 1e5), 4e-5);
}

TEST(MonitorND, ResultsDependOnNcountOnlyIfItMeasuresTheWeight) {
  const auto depends = [](const std::string& words) {
    const std::string source = component("source", "Source_4PI", "radius = 0.01\nlambda0 = 4\nflux = 1");
    return run(source + nd_monitor("m", words, 0, "radius = 1\nuser1 = 'p'"), options(10))
        .scripts_overwrite_weight;
  };
  for (const char* words : {"p limits=[0 1]", "signal=log p", "signal=user1 x", "log p", "list x p min=0"})
    EXPECT_TRUE(depends(words)) << words;
  for (const char* words : {"", "signal=p x", "signal=lambda x", "list x", "list x p", "list x log p"})
    EXPECT_FALSE(depends(words)) << words;
}

TEST(MonitorND, AutomaticLimitsDependOnNeitherSeedNorHowTheWorkIsDivided) {
  const std::string instrument =
      beam(4, "x = 0.01 * randnorm();") + nd_monitor("m", "auto x, slit") + nd_monitor("after", "", 2);
  std::optional<AxisLayout> first;
  for (const int threads : {1, 4}) {
    RunOptions divided = options(300000 / threads);
    divided.threads = threads;
    divided.seed = threads;
    divided.innerloop = 1000ULL * threads;
    const Outcome outcome = run(instrument, divided);
    const MonitorResult& monitor = outcome.monitor("m");
    const AxisLayout& axis = monitor.layout.axes[0];
    if (!first) first = axis;
    EXPECT_EQ(axis.low, first->low);
    EXPECT_EQ(axis.high, first->high);
    EXPECT_TRUE(axis.high > 0.025 && axis.high < 0.07) << axis.high;
    EXPECT_NEAR(monitor.under + monitor.total.w + monitor.over, outcome.ncount, 1e-6);
    EXPECT_EQ(outcome.rays("after"), outcome.ncount);
  }
}

TEST(MonitorND, AutomaticLimitsCopeWithOneValue) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(beam(4) + nd_monitor("one", "auto lambda") + nd_monitor("zero", "z"),
                                in_precision(precision, 100));
    EXPECT_EQ(only_bin(outcome.monitor("one")), 10);
    EXPECT_NEAR(outcome.monitor("one").layout.axes[0].low, 4, 0.05);
    EXPECT_EQ(only_bin(outcome.monitor("zero")), 10);
  }
}

TEST(MonitorND, AutomaticLimitsAreTheDefaultOnesIfThePilotSawNothing) {
  const Instrument instrument =
      parse_toml_instrument(beam(4) + nd_monitor("m", "lambda z auto"), "test.toml");
  Chain chain = build_chain(instrument, options());
  const std::vector<Range> nothing(2);
  build_kernels(chain, &nothing);
  const std::vector<AxisLayout>& axes = chain.plan.monitors.at(0).axes;
  EXPECT_EQ(axes.at(0).high, 100);
  EXPECT_LT(axes.at(1).low, axes.at(1).high);
}

}  // namespace
}  // namespace psim::test
