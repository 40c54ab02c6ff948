// These tests check shapes, attenuation and multiple scattering through Incoherent.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/components/samples/sample_bench.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

double mean_weight(const Outcome& outcome, const std::string& monitor) {
  return outcome.intensity(monitor).value;
}

TEST(SampleTransport, AnAbsorberTransmitsOneOverE) {
  const Settings absorber =
      plate(0.02) + Settings{{"sigma_inc", 0}, {"sigma_abs", 1978.017 / 2200}, {"Vc", 2}};
  for (const double forced : {0.0, 0.5, 1.0}) {
    const Outcome outcome = run_sample(absorber + Settings{{"p_interact", forced}}, Precision::kDouble, 100);
    EXPECT_NEAR(mean_weight(outcome, "direct"), 0.36788, 1e-5);
  }
}

TEST(SampleTransport, EachShapeHasItsPathInTheMaterial) {
  const std::vector<std::pair<Settings, double>> paths = {
      {{{"radius", 0.01}}, 0.02},
      {{{"radius", 0.01}, {"thickness", 0.002}}, 0.004},
      {{{"radius", 0.01}, {"yheight", 0.05}, {"thickness", 0.003}}, 0.006},
      {{{"radius", 0.01}, {"thickness", 0.01}}, 0.02},
      {plate(0.03) + Settings{{"thickness", 0.004}}, 0.008},
      {plate(0.03) + Settings{{"thickness", 0.004}, {"concentric", 1}, {"twice", 1}}, 0.008},
      {{{"radius", 0.01}, {"thickness", 0.002}, {"concentric", 1}, {"twice", 1}, {"tilt", 1}}, 0.004},
      {plate(0.01) + Settings{{"twice", 1}}, 0.02},  // Two samples in one place both attenuate.
  };
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [shape, path] : paths) {
      const Outcome outcome = run_sample(shape + Settings{{"sigma_inc", 0}}, precision, 100);
      EXPECT_NEAR(mean_weight(outcome, "direct"), std::exp(-kVanadiumAbsorption * path), 1e-5) << path;
    }
  }
}

TEST(SampleTransport, AConcentricShellEnclosesAnotherSample) {
  const std::string core =
      component("core", "Incoherent", "relative = 'absolute'\nradius = 0.005\nsigma_inc = 0\n");
  const Settings shell = {{"radius", 0.02},  {"yheight", 0.05}, {"thickness", 0.001},
                          {"concentric", 1}, {"twice", 1},      {"p_interact", 0.2}};
  const Outcome outcome =
      run(sample_bench(count_where("direct", "n == 0"), core), options_with(shell, 50000));
  EXPECT_TRUE(
      agrees(outcome.intensity("direct"), std::exp(-kVanadiumTotal * 0.002 - kVanadiumAbsorption * 0.01)));
}

// Of the neutrons that scatter at some depth in an endless plate, this share leaves without scattering again.
double single_scattering_of_plate(double depth) {
  const auto at_depth = [&](double z) {
    const auto escape = [&](double cosine) {
      return (std::exp(-kVanadiumTotal * z / cosine) + std::exp(-kVanadiumTotal * (depth - z) / cosine)) / 2;
    };
    return kVanadiumScattering * std::exp(-kVanadiumTotal * z) * integrate(escape, 0, 1, 300);
  };
  return integrate(at_depth, 0, depth, 300);
}

TEST(SampleTransport, ForcingAndTheOrderLimitChangeNoMean) {
  const double once = single_scattering_of_plate(0.01);
  for (const Settings& variant : std::vector<Settings>{
           {{"p_interact", 0}}, {{"p_interact", 0.1}}, {{"order", 1}}, {{"order", 2}, {"p_interact", 0.9}}}) {
    const Outcome outcome = run_sample(plate(0.01) + variant);
    EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-kVanadiumTotal * 0.01)));
    EXPECT_TRUE(agrees(outcome.intensity("once"), once));
  }
}

TEST(SampleTransport, TheOrderLimitsTheScatterings) {
  EXPECT_EQ(run_sample(plate(0.01) + Settings{{"order", 1}}, Precision::kDouble, 1000).rays("more"), 0);
  const Outcome outcome = run_sample(plate(0.01) + Settings{{"order", 2}}, Precision::kDouble, 1000);
  EXPECT_GT(outcome.rays("more"), 0);
  EXPECT_EQ(outcome.rays("thrice"), 0);
}

TEST(SampleTransport, AStrongScattererConservesNeutrons) {
  const Settings shell = {{"radius", 0.01}, {"thickness", 0.006}, {"sigma_abs", 0}, {"sigma_inc", 80}};
  for (const Precision precision : kBothPrecisions) {
    const Estimate all = run_sample(shell, precision, 30000).intensity("all");
    EXPECT_TRUE(agrees(all, 1.0));
    EXPECT_LT(all.error, 0.005);  // The weights stay near 1 through dozens of orders.
  }
}

// A half space that scatters the share w of its collisions returns 1 - H(1) sqrt(1 - w) of a normal beam.
// Chandrasekhar's function H(1) is 2.2710 for w = 0.975, where many rays scatter more than 20 times.
TEST(SampleTransport, AThickAbsorberEndsItsWalksAndHasChandrasekharsAlbedo) {
  const Settings block = plate(1.5) + Settings{{"sigma_inc", 97.5}, {"sigma_abs", 2.5 * 1978.017 / 2200}};
  for (const double forced : {0.0, 0.7}) {
    const Outcome outcome = run_sample(block + Settings{{"p_interact", forced}}, Precision::kDouble, 200000);
    EXPECT_TRUE(agrees(outcome.intensity("all"), 1 - 2.2710 * std::sqrt(0.025))) << forced;
    EXPECT_EQ(outcome.component("sample").loop_limit, 0);
  }
  // A focus that holds all directions takes the way of aimed rays.
  const Outcome aimed =
      run_sample(block + Settings{{"focus_aw", 360}, {"focus_ah", 180}}, Precision::kDouble, 200000);
  EXPECT_TRUE(agrees(aimed.intensity("all"), 1 - 2.2710 * std::sqrt(0.025)));
  EXPECT_EQ(aimed.component("sample").loop_limit, 0);
}

TEST(SampleTransport, AFilmScattersItsShareInSinglePrecision) {
  const Outcome outcome =
      run_sample(plate(1e-8) + Settings{{"p_interact", 1}, {"order", 1}}, Precision::kSingle, 1000);
  EXPECT_NEAR(mean_weight(outcome, "once") / (kVanadiumScattering * 1e-8), 1, 1e-4);
}

TEST(SampleTransport, DepthsFollowTheAttenuationAcrossACavity) {
  // The ray came along x = 0, so its line leads back to the z at which it scattered.
  const std::string depth = "z - vz * x / vx";
  const Settings box = {{"xwidth", 0.1},     {"yheight", 0.1}, {"zdepth", 0.04},
                        {"thickness", 0.01}, {"order", 1},     {"p_interact", 1}};
  const Outcome outcome = run(sample_bench(histogram_of(depth, -0.02, 0.02)), options_with(box, 50000));
  const std::vector<Sums>& bins = outcome.monitor("histogram").bins;
  for (int bin = 0; bin < 40; ++bin) {
    const double before = 0.001 * (bin < 10 ? bin : bin - 20);
    const double share = std::exp(-kVanadiumTotal * before) * std::expm1(-kVanadiumTotal * 0.001) /
                         std::expm1(-kVanadiumTotal * 0.02);
    const double expected = bin < 10 || bin >= 30 ? 50000 * share : 0;
    EXPECT_NEAR(static_cast<double>(bins[bin].rays), expected, 4.5 * std::sqrt(expected)) << bin;
  }
}

// At 20 angstrom a neutron falls 50.146 mm in 20 m.
TEST(SampleTransport, ARayFallsOntoASampleBelowItsLine) {
  const std::string sphere = "relative = 'absolute'\nradius = 0.005\nsigma_inc = 0\nsigma_abs = 0.5\n";
  const std::string toml = beam(20, "z = -20;") + component("in_line", "Incoherent", sphere) +
                           component("below", "Incoherent", sphere + "at = [0, -0.050146, 0]\n") +
                           count_where("all", "1");
  for (const Precision precision : kBothPrecisions) {
    RunOptions falling = options_with({}, 100, precision);
    falling.gravity = true;
    EXPECT_NEAR(mean_weight(run(toml, falling), "all"),
                std::exp(-kVanadiumAbsorption * 0.5 / 5.08 * 10 * 0.01), 1e-5);
  }
}

TEST(SampleTransport, RefusesWhatMakesNoSample) {
  const auto refusal_of = [](const std::string& keys) {
    return refusal(beam(2) + component("s", "Incoherent", keys));
  };
  EXPECT_THAT(refusal_of("xwidth = 0.01\nyheight = 0.01\n"), HasSubstr("no volume"));
  EXPECT_THAT(refusal_of("radius = 0.01\norder = -1\n"), HasSubstr("order = -1"));
  EXPECT_THAT(refusal_of("geometry = 'no_such_mesh.off'\n"), HasSubstr("geometry"));
  EXPECT_THAT(refusal_of("radius = 0.01\nfocus_r = 0.1\n"), HasSubstr("no component stands there"));
  EXPECT_EQ(refusal_of("radius = 0.01\n"), "");
}

}  // namespace
}  // namespace psim::test
