#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/components/samples/sample_bench.hpp"

namespace psim::test {
namespace {

constexpr double kBeamEnergy = 20.45105;  // This is the energy at 2 angstrom, in meV.

// The speck is so small that it attenuates nothing. It scatters the share kSpeckShare of the beam.
const Settings kSpeck = {{"radius", 1e-7}, {"p_interact", 1}, {"order", 1}};
constexpr double kSpeckShare = kVanadiumScattering * 2e-7;

MonitorResult speck_histogram(const Settings& settings, const std::string& expression, double low,
                              double high) {
  return run(sample_bench(histogram_of(expression, low, high)), options_with(kSpeck + settings, 50000))
      .monitor("histogram");
}

TEST(Incoherent, ScattersIsotropically) {
  EXPECT_TRUE(follows(speck_histogram({}, "(2 * vx + vy - 2 * vz) / 3 / 1978.017", -1, 1),
                      [](double) { return kSpeckShare / 2; }));
}

TEST(Incoherent, FlipsTwoSpinsInThree) {
  const Outcome outcome = run(sample_bench(count_where("flipped", "fabs(sy - pow(-1.0 / 3, n)) < 1e-9")),
                              options_with({{"radius", 0.01}}, 1000));
  EXPECT_EQ(outcome.rays("flipped"), 1000);
}

TEST(Incoherent, TheQuasielasticLineIsLorentzian) {
  const auto lorentzian = [](double energy) {
    return 0.4 * kSpeckShare * 1.5 / std::numbers::pi / (1.5 * 1.5 + std::pow(energy - kBeamEnergy, 2));
  };
  // The elastic line is put outside the histogram.
  const std::string inelastic = fmt::format("fabs(energy() - {}) < 1e-4 ? -1 : energy()", kBeamEnergy);
  EXPECT_TRUE(follows(speck_histogram({{"f_QE", 0.4}, {"gamma", 1.5}}, inelastic, 0, 40), lorentzian));
}

TEST(Incoherent, TheInelasticBandIsFlatAndEndsAtZeroEnergy) {
  const MonitorResult band =
      speck_histogram({{"Etrans", kBeamEnergy - 6}, {"deltaE", 10}}, "energy()", 0, 16);
  EXPECT_TRUE(follows(band, [](double) { return kSpeckShare / 20; }));
  EXPECT_TRUE(agrees(band.estimate(band.total), 0.8 * kSpeckShare));
}

TEST(Incoherent, ASlowedNeutronIsAbsorbedMoreOnItsWayOut) {
  // The ray goes straight on through a plate, and leaves at a quarter of the energy, so at half the speed.
  const Settings slowing = plate(0.01) + Settings{{"order", 1},     {"Etrans", 0.75 * kBeamEnergy},
                                                  {"deltaE", 1e-6}, {"target_x", 0},
                                                  {"target_y", 0},  {"target_z", 1000},
                                                  {"focus_r", 1}};
  const double out = kVanadiumScattering + 2 * kVanadiumAbsorption;
  const double expected = integrate(
      [&](double z) { return kVanadiumScattering * std::exp(-kVanadiumTotal * z - out * (0.01 - z)) / 4e6; },
      0, 0.01);
  EXPECT_TRUE(agrees(run_sample(slowing).intensity("once"), expected));
}

TEST(Incoherent, AFocusHoldsWhatADetectorOfItsSizeSees) {
  const double rectangle = 4 * std::asin(0.8 * 0.28);  // The half sides are 4 and 0.875 m, at 3 m.
  for (const std::string target : {"", "target_index = 1\n"}) {
    const std::string toml =
        beam(2, "z = -1;") +
        component("speck", "Incoherent",
                  target +
                      "radius = 1e-7\np_interact = 1\norder = 1\nfocus_xw = 8\nfocus_yh = 1.75\nrotated = "
                      "[10, 20, 30]\n") +
        component(
            "detector", "Monitor",
            "relative = 'absolute'\nat = [3, 0, 0]\nrotated = [0, 90, 0]\nxwidth = 8.001\nyheight = 1.751\n");
    const Outcome outcome = run(toml, options(20000));
    EXPECT_EQ(outcome.rays("detector"), 20000);
    EXPECT_TRUE(agrees(outcome.intensity("detector"), kSpeckShare * rectangle / (4 * std::numbers::pi)));
  }
}

TEST(Incoherent, WarnsOfParametersWithoutEffect) {
  for (const auto& [settings, warning] : std::vector<std::pair<Settings, std::string>>{
           {{{"Etrans", 1}}, "Etrans has no effect"},
           {{{"deltaE", 1}, {"f_QE", 1}}, "f_QE and gamma have no effect"},
           {{{"focus_xw", 1}}, "without the other"},
           {{{"focus_aw", 90}, {"focus_ah", 360}}, "focus_ah = 360 is taken as 180"},
           {{{"thickness", 1}}, "leaves no cavity"},
           {{{"concentric", 1}}, "concentric has no effect"}}) {
    ::testing::internal::CaptureStderr();
    run_sample(kSpeck + settings, Precision::kDouble, 1);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr(warning));
  }
}

struct IncoherentReference {
  Settings settings;
  Estimate direct, once, more, rising, slow;
};

class IncoherentAgainstMcStas : public ::testing::TestWithParam<IncoherentReference> {};

TEST_P(IncoherentAgainstMcStas, Agrees) {
  const IncoherentReference& reference = GetParam();
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run_sample(reference.settings + Settings{{"spread", 0.012}, {"tilt", 1}}, precision);
    EXPECT_TRUE(agrees(outcome.intensity("direct"), reference.direct));
    EXPECT_TRUE(agrees(outcome.intensity("once"), reference.once));
    EXPECT_TRUE(agrees(outcome.intensity("slow"), reference.slow));
    // McStas aims every order, and so loses multiple scattering. SavingRays has the right values.
    if (reference.settings.contains("focus_xw") || reference.settings.contains("focus_aw")) continue;
    EXPECT_TRUE(agrees(outcome.intensity("more"), reference.more));
    EXPECT_TRUE(agrees(outcome.intensity("rising"), reference.rising));
  }
}

// McStas 3.7.25 traced 2e6 rays for each case.
const std::vector<IncoherentReference> kIncoherentReferences = {
    {{{"radius", 0.01}, {"yheight", 0.02}},
     {0.518986, 0.00059},
     {0.132059, 0.00015},
     {0.0321344, 0.00028},
     {0.0469891, 0.00027},
     {0, 0}},
    {{{"radius", 0.01}, {"p_interact", 1}, {"order", 1}, {"focus_r", 0.3}},
     {0.454757, 0.00048},
     {0.0101981, 1.1e-05},
     {0, 0},
     {0.00510599, 7.5e-06},
     {0, 0}},
    {{{"xwidth", 0.02},
      {"yheight", 0.015},
      {"zdepth", 0.01},
      {"p_interact", 0},
      {"pack", 0.6},
      {"sigma_inc", 30},
      {"Vc", 20}},
     {0.650223, 0.00057},
     {0.169343, 0.00027},
     {0.0930048, 0.00017},
     {0.074853, 0.00017},
     {0, 0}},
    {{{"xwidth", 0.02}, {"yheight", 0.015}, {"zdepth", 0.01}, {"focus_xw", 1.5}, {"focus_yh", 0.4}},
     {0.714413, 0.00073},
     {0.0116499, 1.8e-05},
     {0.000312682, 1.6e-06},
     {0.00609244, 1.3e-05},
     {0, 0}},
    {{{"radius", 0.012}, {"yheight", 0.02}, {"thickness", 0.003}, {"focus_aw", 200}, {"focus_ah", 50}},
     {0.544407, 0.00065},
     {0.0337407, 3.5e-05},
     {0.00133288, 3.9e-06},
     {0.0131808, 2.1e-05},
     {0, 0}},
    {{{"radius", 0.012}, {"thickness", 0.004}, {"order", 1}},
     {0.554234, 0.00061},
     {0.137314, 0.00014},
     {0, 0},
     {0.0391147, 7.4e-05},
     {0, 0}},
    {{{"xwidth", 0.02},
      {"yheight", 0.02},
      {"zdepth", 0.02},
      {"thickness", 0.004},
      {"f_QE", 0.6},
      {"gamma", 2}},
     {0.509244, 0.00062},
     {0.143024, 0.00016},
     {0.029868, 0.00028},
     {0.0490189, 0.00011},
     {0.0298227, 8.9e-05}},
    {{{"radius", 0.01}, {"yheight", 0.02}, {"Etrans", 2}, {"deltaE", 1.5}},
     {0.520924, 0.00059},
     {0.129922, 0.00015},
     {0.0299784, 0.00014},
     {0.0455441, 0.0001},
     {0.118075, 0.00019}},
    {{{"radius", 0.012},
      {"yheight", 0.03},
      {"thickness", 0.003},
      {"concentric", 1},
      {"twice", 1},
      {"p_interact", 0}},
     {0.536332, 0.00052},
     {0.146171, 0.00019},
     {0.0274423, 5.3e-05},
     {0.0491308, 0.0001},
     {0, 0}},
};

INSTANTIATE_TEST_SUITE_P(Incoherent, IncoherentAgainstMcStas, ::testing::ValuesIn(kIncoherentReferences));

}  // namespace
}  // namespace psim::test
