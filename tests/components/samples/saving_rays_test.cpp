// The parameters that only save rays leave the intensity as it is, where they aim.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/components/samples/sample_bench.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

std::string slab_of(const std::string& type, const std::string& keys) {
  return component("slab", type, "relative = 'absolute'\nxwidth = 4\nyheight = 4\nzdepth = 0.01\n" + keys);
}

// Each type spells here a slab of optical depth 1 that only scatters.
const std::vector<std::pair<std::string, std::string>>& isotropic_scatterers() {
  static const std::vector<std::pair<std::string, std::string>> all = {
      {"Incoherent", "sigma_inc = 50\nsigma_abs = 0\nVc = 50\n"},
      {"Isotropic_Sqw", "sigma_inc = 50\nsigma_abs = -1\nsigma_coh = -1\nrho = 0.02\n"},
      {"Single_crystal", "sigma_inc = 50\nsigma_abs = -1\nax = 5\nby = 5\ncz = 2\nmosaic = 10\n"},
  };
  return all;
}

TEST(SavingRays, TheWayOutIsAttenuatedAfterTheLastOrder) {
  const double backwards =
      integrate([](double c) { return c / (2 * (1 + c)) * -std::expm1(-1 - 1 / c); }, 0, 1);
  for (const auto& [type, keys] : isotropic_scatterers()) {
    const Outcome outcome =
        run(beam(2, "z = -1;") + slab_of(type, keys + "order = 1") + count_where("back", "vz < 0"),
            options(40000));
    EXPECT_TRUE(agrees(outcome.intensity("back"), backwards)) << type;
  }
}

// Chandrasekhar's H-function gives what a half-space of albedo w sends back from a normal beam:
// w H(1) H(c) c / (4 pi (1 + c)) in each steradian, at the cosine c.
TEST(SavingRays, AnAimedHalfSpaceReflectsAsChandrasekharFound) {
  constexpr double kAlbedo = 0.8;
  const double in_cone = integrate(
      [&](double c) { return kAlbedo * h_function(kAlbedo, 1) * h_function(kAlbedo, c) * c / (2 * (1 + c)); },
      1 / std::sqrt(1.04), 1, 20);
  const Settings half_space = plate(1) + Settings{{"sigma_inc", 80},   {"sigma_abs", 20 * 1978.017 / 2200},
                                                  {"target_x", 0},     {"target_y", 0},
                                                  {"target_z", -1000}, {"focus_r", 199.9}};
  for (const Precision precision : kBothPrecisions) {
    const Estimate found =
        run(sample_bench(count_where("back", "n > 0")), options_with(half_space, 40000, precision))
            .intensity("back");
    EXPECT_TRUE(agrees(found, in_cone));
    EXPECT_LT(found.error, 0.01 * in_cone);
  }
}

TEST(SavingRays, AFocusKeepsEveryOrder) {
  const std::string probes = count_where("once", "n == 1 && vz > 0.9 * sqrt(vx * vx + vy * vy + vz * vz)") +
                             count_where("more", "n > 1 && vz > 0.9 * sqrt(vx * vx + vy * vy + vz * vz)");
  const Settings forwards = {
      {"target_x", 0}, {"target_y", 0}, {"target_z", 1000}, {"focus_aw", 60}, {"focus_ah", 60}};
  for (const Settings& sample : {plate(0.0005), plate(0.02) + Settings{{"order", 2}},
                                 Settings{{"radius", 0.02}, {"thickness", 0.008}, {"sigma_inc", 20}}}) {
    const Outcome plain = run(sample_bench(probes), options_with(sample, 200000));
    const Outcome aimed = run(sample_bench(probes), options_with(sample + forwards, 40000));
    for (const char* name : {"once", "more"})
      EXPECT_TRUE(agrees(aimed.intensity(name), plain.intensity(name))) << name;
  }
}

TEST(SavingRays, ABandKeepsEveryOrderOnCones) {
  const TemporaryFolder folder;
  folder.write("lines.laz",
               "# Vc 50\n# sigma_coh 25\n# column_j 1\n# column_d 2\n# column_F2 3\n8 2.3 20\n6 1.4 20\n");
  const auto trace = [&](double d_phi) {
    const std::string keys =
        fmt::format("Sqw_coh = '{}'\nsigma_inc = 10\nsigma_abs = 5\nrho = 0.02\nd_phi = {}\n",
                    folder.path("lines.laz"), d_phi);
    const std::string in_band = "fabs(vy) < 0.17 * sqrt(vx * vx + vy * vy + vz * vz)";
    return run("[instrument]\nuservars = ['n']\n" + beam(2, "z = -1;") +
                   slab_of("Isotropic_Sqw", keys + "extend = 'n = SCATTERED;'") +
                   count_where("once", "n == 1 && " + in_band) + count_where("more", "n > 1 && " + in_band),
               options(100000));
  };
  const Outcome plain = trace(0), aimed = trace(20);
  EXPECT_GT(plain.intensity("more").value, 0.01);
  for (const char* name : {"once", "more"})
    EXPECT_TRUE(agrees(aimed.intensity(name), plain.intensity(name))) << name;
}

TEST(SavingRays, TheDirectBeamGetsRaysByDefault) {
  const std::vector<std::pair<std::string, std::string>> samples = {
      {"Incoherent", isotropic_scatterers()[0].second},
      {"V_sample", "sigma_inc = 50\nsigma_abs = 0\nVc = 50\n"},
      {"Sans_spheres", "Phi = 0\nsigma_abs = '100 * 1978.017 / 2200'\nfocus_r = 0"},
  };
  for (const auto& [type, keys] : samples) {
    const Outcome outcome =
        run(beam(2, "z = -1;") + slab_of(type, keys) + count_where("direct", "vx == 0"), options(20000));
    EXPECT_NEAR(outcome.intensity("direct").value, std::exp(-1),
                1e-6 + 4.5 * outcome.intensity("direct").error)
        << type;
  }
}

TEST(SavingRays, OnlyALoneSampleScattersEveryRay) {
  const std::string start = kInMcStasDialect + beam(2, "z = -1;");
  const std::string direct = count_where("direct", "vx == 0");
  const std::string slab = slab_of("Incoherent", isotropic_scatterers()[0].second);
  const std::string other = "at = [0, 0, 0.1]\nradius = 0.01\nsigma_inc = 0\nsigma_abs = 0\n";
  EXPECT_EQ(run(start + slab + direct, options(1000)).rays("direct"), 0);
  EXPECT_EQ(run(start + slab + component("other", "Incoherent", other + "when = '0'") + direct, options(1000))
                .rays("direct"),
            0);
  const std::string pair = start + slab + component("other", "Incoherent", other) + direct;
  EXPECT_THAT(warnings_about(pair), HasSubstr("leaves none for the samples beside it"));
  EXPECT_TRUE(agrees(run(pair, options(20000)).intensity("direct"), std::exp(-1)));
}

TEST(SavingRays, ACanInTwoHalvesScattersAsAWholeOne) {
  const Settings can = {
      {"radius", 0.012}, {"thickness", 0.003}, {"yheight", 0.2}, {"spread", 0.012}, {"p_interact", 1}};
  const Outcome whole = run_sample(can + Settings{{"p_interact", 0.5}});
  const Outcome halves = run_sample(can + Settings{{"concentric", 1}, {"twice", 1}});
  for (const char* name : {"direct", "once", "more"})
    EXPECT_TRUE(agrees(halves.intensity(name), whole.intensity(name))) << name;
}

}  // namespace
}  // namespace psim::test
