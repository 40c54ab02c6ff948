#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

using std::numbers::pi;

// A flux of 1e4 times the area and solid angle, 1e-4 cm^2 sr, makes 1/s for each angstrom or meV.
std::string unit_simple_source(const std::string& keys, const std::string& name = "source") {
  return component(
      name, "Source_simple",
      "xwidth = 0.01\nyheight = 0.01\ndist = 100\nfocus_xw = 1\nfocus_yh = 1\nflux = 1e4\n" + keys);
}

TEST(SourceSimple, ObeysLambertsLawAtWideAngles) {
  const std::string source = component(
      "source", "Source_simple",
      "radius = 1e-4\ndist = 1\nfocus_xw = 3\nfocus_yh = 1\nlambda0 = 4\ndlambda = 1.5\nflux = 1e6\n");
  for (const Precision precision : kBothPrecisions) {
    RunOptions settings = in_precision(precision);
    const Outcome outcome = run(source + whole_beam_probe(), settings);
    EXPECT_TRUE(agrees(outcome.intensity("all"), 1e6 * pi * 1e-4 * 3 * projected_solid_angle(3, 1, 1)));
    EXPECT_EQ(outcome.rays("all"), outcome.ncount);
  }
}

TEST(SourceSimple, WithoutFluxEmitsOnePerSecondOverTheSphere) {
  const Outcome outcome = run(
      component("source", "Source_simple", "radius = 1e-4\ndist = 1\nlambda0 = 4\ndlambda = 2\nflux = 0\n") +
      whole_beam_probe());
  EXPECT_TRUE(agrees(outcome.intensity("all"), projected_solid_angle(0.045, 0.12, 1) / (4 * pi)));
}

TEST(SourceSimple, FillsItsDiscEvenly) {
  const Outcome outcome =
      run(component("source", "Source_simple", "radius = 0.02\ndist = 100\nlambda0 = 4\n") +
          source_probe("face", "PSD_monitor", "xwidth = 0.028\nyheight = 0.028\nnx = 7\nny = 7\n", 0));
  EXPECT_TRUE(bins_agree(outcome.monitor("face"), [](int) { return 0.4 * 0.4 * 0.045 * 0.12 / 1e4; }));
}

TEST(SourceSimple, DrawsFlatAndGaussianWavelengths) {
  const Outcome flat = run(unit_simple_source("lambda0 = 4\ndlambda = 2\n") + wavelength_probe());
  EXPECT_TRUE(follows(flat.monitor("spectrum"), [](double x) { return x > 2 && x < 6 ? 1 : 0; }));
  const Outcome bell =
      run(unit_simple_source("lambda0 = 5\ndlambda = 0.8\ngauss = 1\n") + wavelength_probe());
  EXPECT_TRUE(follows(bell.monitor("spectrum"), [](double x) { return 1.6 * normal_density(x, 5, 0.8); }));
}

TEST(SourceSimple, DrawsFlatAndGaussianEnergies) {
  const std::string probe = source_probe("spectrum", "E_monitor", "nE = 40\nEmin = 0\nEmax = 20\n");
  const Outcome flat = run(unit_simple_source("E0 = 10\ndE = 5\n") + probe);
  EXPECT_TRUE(follows(flat.monitor("spectrum"), [](double x) { return x > 5 && x < 15 ? 1 : 0; }));
  const Outcome bell = run(unit_simple_source("E0 = 10\ndE = 2\ngauss = 1\n") + probe);
  EXPECT_TRUE(follows(bell.monitor("spectrum"), [](double x) { return 4 * normal_density(x, 10, 2); }));
}

TEST(SourceSimple, AbsorbsTheGaussianTailBelowZero) {
  for (const char* band : {"lambda0 = 1\ndlambda = 2\ngauss = 1\n", "E0 = 1\ndE = 2\ngauss = 1\n"}) {
    const Outcome outcome = run(unit_simple_source(band) + whole_beam_probe());
    EXPECT_TRUE(agrees(outcome.intensity("all"), 4 * normal_share_below(0.5)));
    EXPECT_EQ(outcome.component("source").not_a_number + outcome.component("all").not_a_number, 0U);
  }
}

TEST(SourceSimple, KeepsItsTargetLevelWhenRolled) {
  const Outcome outcome =
      run(unit_simple_source("lambda0 = 4\nrotated = [0, 0, 40]\n") +
          source_probe("target", "PSD_monitor", "xwidth = 1\nyheight = 1\nnx = 5\nny = 5\n", 100));
  EXPECT_EQ(outcome.rays("target"), outcome.ncount);
  EXPECT_TRUE(bins_agree(outcome.monitor("target"), [](int) { return 1.0 / 25; }));
}

TEST(SourceSimple, ShinesStraightUp) {
  const Outcome outcome =
      run(unit_simple_source("lambda0 = 4\nrotated = [-90, 0, 0]\n") +
          component("above", "Monitor", "at = [0, 0, 100]\nxwidth = 1.5\nyheight = 1.5\n"));
  EXPECT_TRUE(agrees(outcome.intensity("above"), 1e4 * projected_solid_angle(1, 1, 100)));
}

// McStas gives these rays too much speed along z, so that they miss, and leaves out the face's cosine.
TEST(SourceSimple, HitsATargetOffItsAxisWithTheRightSpeed) {
  const Outcome outcome =
      run(component("source", "Source_simple", "xwidth = 0.01\nyheight = 0.01\nlambda0 = 4\n") +
          component("target", "L_monitor",
                    "at = [3, 0, 4]\nrotated = [0, 'RAD2DEG * atan(0.75)', 0]\nxwidth = 0.0451\nyheight = "
                    "0.1201\nnL = 1\nLmin = 3.9999\nLmax = 4.0001\n"));
  EXPECT_EQ(outcome.rays("target"), outcome.ncount);
  EXPECT_TRUE(agrees(outcome.intensity("target"), 0.8 * projected_solid_angle(0.045, 0.12, 5)));
}

TEST(SourceSimple, ReplacesWhatAnEarlierSourceEmitted) {
  const Outcome outcome =
      run(unit_simple_source("lambda0 = 2\ndlambda = 1\nextend = 't = 1;'\n", "first") +
          unit_simple_source("lambda0 = 7\ndlambda = 2\nwhen = 'x > 0'\n", "second") + wavelength_probe() +
          source_probe("early", "TOF_monitor", "nt = 1\ntmax = 1e4\n"));
  EXPECT_TRUE(follows(outcome.monitor("spectrum"), [](double x) { return x > 3 && x < 5 ? 0 : 0.5; }));
  EXPECT_TRUE(agrees(outcome.intensity("early"), 2));
}

TEST(SourceSimple, RefusesNonsense) {
  const std::pair<const char*, const char*> cases[] = {
      {"dist = 1\n", "give a wavelength"},
      {"dist = 1\nlambda0 = 1\ndlambda = 2\n", "dlambda = 2"},
      {"dist = 1\nlambda0 = 1\nxwidth = 0.1\n", "both xwidth and yheight"},
      {"dist = 1\nlambda0 = 1\nfocus_xw = 0\n", "focus_xw = 0"},
      {"lambda0 = 1\ntarget_index = 0\n", "stands where the source does"},
      {"lambda0 = 1\ntarget_index = 2\n", "no component stands there"},
      {"lambda0 = 1\nrotated = [0, 180, 0]\n", "not in front"}};
  for (const auto& [keys, words] : cases) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words,
                        refusal(component("source", "Source_simple", keys) + whole_beam_probe()));
  }
}

}  // namespace
}  // namespace psim::test
