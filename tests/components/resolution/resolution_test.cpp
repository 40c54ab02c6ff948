#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

// A beam 2 cm wide meets a sample at 1 m, which aims at a monitor 1 m to the side.
std::string resolution_bench(const std::string& sample, const std::string& between = "") {
  return beam(4, "x = 0.01 * randpm1();") +
         component("sample", "Res_sample",
                   "at = [0, 0, 1]\nE0 = 5\ndE = 1\ntarget_x = 1\ntarget_z = 0\n" + sample) +
         component("arm", "Arm", "rotated = [0, 90, 0]\n" + between) +
         component(
             "list", "Res_monitor",
             "at = [0, 0, 1]\nres_sample_comp = 'sample'\nxwidth = 0.3\nyheight = 0.3\nrestore_neutron = 1") +
         component("energies", "E_monitor", "xwidth = 0.3\nyheight = 0.3\nEmin = 4\nEmax = 6");
}

TEST(ResSample, ScattersInProportionToThePathAndEvenlyInEnergy) {
  // The share is the mean path over the diameter, or over twice the depth.
  for (const auto& [sample, share] : {std::pair{"", kernel::kPi / 4},
                                      {"thickness = 0.002", kernel::kPi / 4 * (1 - 0.64)},
                                      {"radius = 0\nxwidth = 0.01\nzdepth = 0.003", 0.25}}) {
    const Outcome outcome = run(resolution_bench(sample), options(20000));
    EXPECT_TRUE(agrees(outcome.intensity("list"), share)) << sample;
    const double density = share / 2;
    EXPECT_TRUE(follows(outcome.monitor("energies"), [&](double) { return density; })) << sample;
  }
}

// McStas 3.7.25 traced 3e5 rays for each.
TEST(ResSample, AgreesWithMcStas) {
  for (const auto& [shape, expected] : {std::pair{"thickness = 0.003", Estimate{3.62376, 0.019}},
                                        {"radius = 0\nxwidth = 0.02\nzdepth = 0.004", {4.52583, 0.023}}}) {
    const Outcome outcome =
        run(component("source", "Source_simple",
                      "xwidth = 0.03\nyheight = 0.03\ndist = 1\nfocus_xw = 0.03\nfocus_yh = 0.06\n"
                      "lambda0 = 4\ndlambda = 0.2\nflux = 1e4") +
            component("sample", "Res_sample",
                      std::string("at = [0, 0, 1]\nrotated = [0, 20, 0]\nE0 = 5\ndE = 1\n"
                                  "target_index = 2\nfocus_xw = 0.1\nfocus_yh = 0.2\n") +
                          shape) +
            component("arm", "Arm", "rotated = [0, 50, 0]") +
            component("list", "Res_monitor", "at = [0, 0, 1]\nres_sample_comp = 'sample'\nxwidth = 0.05"));
    EXPECT_TRUE(agrees(outcome.intensity("list"), expected)) << shape;
  }
}

TEST(ResMonitor, ListsWhatHappenedAtTheSample) {
  constexpr int kRays = 500;
  for (const Precision precision : kBothPrecisions) {
    RunOptions run_options = in_precision(precision, kRays);
    // On the way, the weight is multiplied by the energy, and shared between two copies.
    const Outcome outcome =
        run(resolution_bench("thickness = 0.002", "split = 2\nextend = 'p *= energy();'"), run_options);
    const auto& list = outcome.events.at("list");
    ASSERT_EQ(list.at("p_i").size(), 2 * kRays);
    double intensity = 0;
    for (int i = 0; i < 2 * kRays; ++i) {
      const auto at = [&](const char* column) { return list.at(column)[i]; };
      const double kf = std::hypot(at("kf_x"), at("kf_y"), at("kf_z"));
      ASSERT_NEAR(std::hypot(at("ki_x"), at("ki_y"), at("ki_z") - kernel::kPi / 2), 0, 1e-6);
      ASSERT_GT(at("kf_x") / kf, 0.99);
      ASSERT_NEAR(2 * at("p_f"), kernel::square(kf * kernel::kSpeedPerWavenumber) * kernel::kEnergyPerSpeed2,
                  1e-5);
      ASSERT_NEAR(std::hypot(at("x"), at("z")), 0.009, 0.001001);
      intensity += at("p_i") * at("p_f");
    }
    EXPECT_NEAR(intensity, outcome.intensity("list").value, 1e-6);
  }
}

TEST(ResMonitor, ListsOnlyTheRaysOfItsOwnSample) {
  const Outcome outcome =
      run(beam(4, "x = _uid % 4 ? 0 : 0.1;") +
              component("near", "Res_sample", "at = [0, 0, 1]\nwhen = 'x == 0'") +
              component("other", "Res_sample", "at = [0.1, 0, 0]\nwhen = 'z < -0.5'") +
              component("list", "Res_monitor",
                        "res_sample_comp = 'other'\nradius = 1\nyheight = 0\noptions = 'sphere'"),
          options(100));
  EXPECT_EQ(outcome.rays("list"), 25);
}

TEST(ResMonitor, OffersTheNearestSampleName) {
  const std::string message = refusal(component("sample", "Res_sample") +
                                      component("m", "Res_monitor", "res_sample_comp = 'sampel'"));
  EXPECT_NE(message.find("'sample'"), std::string::npos) << message;
}

}  // namespace
}  // namespace psim::test
