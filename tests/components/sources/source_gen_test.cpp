#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

// An area of 1 cm^2 shines into 1e-4 sr, unless the keys give angles.
std::string general_source(const std::string& keys) {
  return component("source", "Source_gen",
                   "xwidth = 0.01\nyheight = 0.01\ndist = 100\nfocus_xw = 1\nfocus_yh = 1\n" + keys);
}

TEST(SourceGen, TakesItsRangeInFourForms) {
  // 3 to 5 angstrom are 9.09 to 3.2724 meV.
  for (const std::string range : {"Lmin = 3\nLmax = 5\n", "lambda0 = 4\ndlambda = 1\n",
                                  "Emin = 3.2724\nEmax = 9.09\n", "E0 = 6.1812\ndE = 2.9088\n"}) {
    const Outcome outcome = run(general_source(range + "I1 = 1e4\n") + wavelength_probe());
    EXPECT_TRUE(follows(outcome.monitor("spectrum"), [](double x) { return x > 3 && x < 5 ? 1 : 0; }))
        << range;
  }
}

TEST(SourceGen, AddsMaxwellians) {
  const Outcome outcome =
      run(general_source("Lmin = 1\nLmax = 9\nT1 = 200\nI1 = 1e4\nT3 = 25\nI3 = 4e4\n") + wavelength_probe());
  EXPECT_TRUE(follows(outcome.monitor("spectrum"),
                      [](double x) { return maxwellian_flux(x, 200) + 4 * maxwellian_flux(x, 25); }));
}

TEST(SourceGen, FillsItsAnglesEvenlyAndKeepsThemLevel) {
  const Outcome outcome =
      run(general_source("lambda0 = 4\nI1 = 0\nfocus_aw = 240\nfocus_ah = 60\nrotated = [0, 0, 25]\n") +
          source_probe("sky", "PSD_monitor_4PI", "radius = 1000\nnx = 12\nny = 12\n", 0));
  EXPECT_TRUE(bins_agree(outcome.monitor("sky"), [](int bin) {
    const int longitude = bin / 12 - 6;  // A step is 30 degrees.
    const int latitude = bin % 12 - 6;   // A step is 15 degrees.
    constexpr double kStep = std::numbers::pi / 12;
    if (longitude < -4 || longitude >= 4 || latitude < -2 || latitude >= 2) return 0.0;
    return (std::sin((latitude + 1) * kStep) - std::sin(latitude * kStep)) / 24;
  }));
}

// McStas aims from z = 0 whatever the depth, so that some of its rays miss the target.
TEST(SourceGen, AimsFromEveryDepth) {
  const Outcome outcome = run(general_source("lambda0 = 4\ndlambda = 0.5\nI1 = 1e4\nzdepth = 100\n") +
                              source_probe("target", "Monitor", "xwidth = 1\nyheight = 1\n", 100));
  EXPECT_EQ(outcome.rays("target"), outcome.ncount);
  // This is the mean of (100 / r)^2, for r from 50 to 150.
  EXPECT_TRUE(agrees(outcome.intensity("target"), 4.0 / 3));
}

TEST(SourceGen, KeepsTheTimeAndCanBeSwitchedOff) {
  const auto late_intensity = [](const std::string& keys) {
    return run(beam(4, "t = 1;") + general_source("lambda0 = 4\ndlambda = 1\nI1 = 1e4\n" + keys) +
               source_probe("late", "TOF_monitor", "nt = 1\ntmin = 1e6\ntmax = 2e6\n"))
        .intensity("late");
  };
  EXPECT_TRUE(agrees(late_intensity("verbose = 0\n"), 2e4 * projected_solid_angle(1, 1, 100)));
  EXPECT_TRUE(agrees(late_intensity("verbose = -1\n"), 1));
}

TEST(SourceGen, RefusesNonsense) {
  const std::pair<const char*, const char*> cases[] = {{"", "give a range"},
                                                       {"Lmin = 3\nLmax = 2\n", "Lmax = 2"},
                                                       {"Emax = 2\n", "Emin = 0"},
                                                       {"lambda0 = 1\ndlambda = 2\n", "dlambda = 2"},
                                                       {"Lmax = 2\nfocus_aw = 1\n", "focus_ah = 0"},
                                                       {"Lmax = 2\nflux_file = 'flux.dat'\n", "flux_file"}};
  for (const auto& [keys, words] : cases) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, refusal(general_source(keys)));
  }
}

}  // namespace
}  // namespace psim::test
