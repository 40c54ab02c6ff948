// The synchrotron's figures are those of the X-Ray Data Booklet, section 2.1.
#include "tests/components/xray/photons.hpp"

namespace psim::test::xray {
namespace {

Outcome emitted(const std::string& type, const std::string& keys, const std::string& after = "",
                std::uint64_t rays = 200000) {
  return run(kHeading + component("source", type, keys) + counter("all") + after, options(rays));
}

// The window is 1 microradian square, or 1e-6 mrad^2.
constexpr const char* kOnAxis = "dist = 100\nfocus_xw = 1e-4\nfocus_yh = 1e-4\n";
constexpr const char* kRing = "Ee = 3\nIe = 0.5\n";

}  // namespace

TEST(XraySource, APointAndAFaceShineIntoTheirWindows) {
  const std::string window = "E0 = 8\nflux = 1e9\ndist = 2\nfocus_xw = 0.02\nfocus_yh = 0.01\n";
  const double expected = 1e9 * 0.02 * 0.01 / 4 / (4 * pi);
  EXPECT_TRUE(within(1e-4, emitted("Source_pt", window).intensity("all"), expected));
  EXPECT_TRUE(within(1e-4, emitted("Source_flat", window + "radius = 1e-4").intensity("all"), expected));
}

TEST(XraySource, ADivergentBeamHasItsAngles) {
  const std::string narrow = counter("narrow", "fabs(kx / kz) < 1e-3"),
                    cone = counter("narrow", "hypot(kx, ky) / kz < 1e-3");
  EXPECT_TRUE(agrees(emitted("Source_div", "E0 = 8\nfocus_aw = 8e-3", narrow).intensity("narrow"), 0.25));
  EXPECT_TRUE(
      agrees(emitted("Source_div", "E0 = 8\nfocus_aw = 1e-3\ngauss_a = 1", narrow).intensity("narrow"),
             std::erf(M_SQRT1_2)));
  EXPECT_TRUE(agrees(emitted("Source_div", "E0 = 8\nfocus_ar = 4e-3", cone).intensity("narrow"), 0.25));
  EXPECT_TRUE(agrees(emitted("Source_div", "E0 = 8\nfocus_ar = 1e-3\ngauss_a = 1", cone).intensity("narrow"),
                     std::erf(M_SQRT1_2)));
}

TEST(XraySource, AGaussianBeamHasItsDivergenceAndItsShareOfAWindow) {
  const std::string keys = "E0 = 8\nsig_x = 1e-4\nsigPr_x = 1e-5\nsigPr_y = 1e-5\ndist = 10\n";
  EXPECT_TRUE(
      agrees(emitted("Source_gaussian", keys, counter("narrow", "fabs(kx / kz) < 1e-5 && fabs(x) < 1e-4"))
                 .intensity("narrow"),
             std::pow(std::erf(M_SQRT1_2), 2)));
  for (const double width : {1e-4, 8e-4})
    EXPECT_TRUE(
        agrees(emitted("Source_gaussian", keys + fmt::format("focus_xw = {}", width)).intensity("all"),
               std::erf(width / 4e-4)));
}

TEST(BendingMagnet, HasSchwingersSpectrum) {
  const double critical = 0.66503 * 9 * 1.4;
  for (const double y : {0.001, 0.1, 1.0, 4.0}) {
    const std::string keys = fmt::format("{}B = 1.4\nE0 = {}\n", kRing, y * critical);
    const double h2 = std::pow(y * std::cyl_bessel_k(2.0 / 3, y / 2), 2);
    EXPECT_TRUE(within(1e-3, emitted("Bending_magnet", keys + kOnAxis).intensity("all"),
                       1.3255e13 * 9 * 0.5 * h2 * 1e-6))
        << y;
    // A milliradian of the fan has G1, of which the horizontal field has (G1 + y K_2/3) / 2.
    const double g1 =
        y * integrate([](double u) { return std::cyl_bessel_k(5.0 / 3, std::exp(u)) * std::exp(u); },
                      std::log(y), 4);
    const Outcome fan = emitted("Bending_magnet", keys, counter("sigma", "Ex != 0"));
    EXPECT_TRUE(within(1e-3, fan.intensity("all"), 2.457e13 * 3 * 0.5 * g1)) << y;
    EXPECT_TRUE(within(1e-3, fan.intensity("sigma"),
                       2.457e13 * 3 * 0.5 * (g1 + y * std::cyl_bessel_k(2.0 / 3, y)) / 2))
        << y;
  }
}

TEST(BendingMagnet, ABandOfWavelengthsHasTheFluxOfItsEnergies) {
  const double high = kEnergyTimesWavelength / 1, low = kEnergyTimesWavelength / 3;
  EXPECT_TRUE(
      agrees(emitted("Bending_magnet", "lambda0 = 2\ndlambda = 1").intensity("all"),
             emitted("Bending_magnet", fmt::format("E0 = {}\ndE = {}", (high + low) / 2, (high - low) / 2))
                 .intensity("all")));
}

TEST(Wiggler, RadiatesThePowerOfItsField) {
  // The power is 0.633 kW times GeV^2, T^2, m and A.
  const Outcome outcome = emitted(
      "Wiggler",
      fmt::format("{}B = 1.8\nNper = 20\nlength = 2\nE0 = 60\ndE = 60\nextend = 'p *= energy() * CELE;'",
                  kRing),
      "", 2000000);
  EXPECT_TRUE(within(2e-3, outcome.intensity("all"), 0.6327 * 9 * 1.8 * 1.8 * 2 * 0.5));
}

TEST(Undulator, HasOddHarmonicsOnItsAxis) {
  const double k2 = 1.8 * 1.8, first = 0.94963 * 9 / (2 * (1 + k2 / 2));
  const auto on_axis = [&](double energy) {
    return emitted(
               "Undulator",
               fmt::format(
                   "{}dist = 1000\nfocus_xw = 1e-4\nfocus_yh = 1e-4\nK = 1.8\nlu = 0.02\nNper = 50\nE0 = {}",
                   kRing, energy),
               "", 1000)
        .intensity("all");
  };
  for (const int n : {1, 3, 5, 11}) {
    const double argument = n * k2 / (4 + 2 * k2);
    const double strength =
        n * n * k2 *
        std::pow((std::cyl_bessel_j((n - 1) / 2, argument) - std::cyl_bessel_j((n + 1) / 2, argument)) /
                     (1 + k2 / 2),
                 2);
    const double peak = 1.744e14 * 50 * 50 * 9 * 0.5 * strength * 1e-8;
    EXPECT_TRUE(within(2e-3, on_axis(n * first), peak)) << n;
    // The line's first zeros lie 1/N of the fundamental to either side.
    EXPECT_LT(on_axis((n + 0.02) * first).value, 1e-3 * peak) << n;
    EXPECT_LT(on_axis((n + 1) * first).value, 1e-3 * peak) << n;
  }
}

TEST(Undulator, RadiatesThePowerOfItsFieldInAllHarmonicsAndDirections) {
  const double field = 0.8 / (0.9337 * 2);
  const Outcome outcome = emitted(
      "Undulator",
      fmt::format("{}K = 0.8\nlu = 0.02\nNper = 40\nE0 = 13\ndE = 13\nfocus_xw = 1.6e-3\nfocus_yh = 1.6e-3\n"
                  "extend = 'p *= energy() * CELE;'",
                  kRing),
      "", 6000000);
  EXPECT_TRUE(within(3e-3, outcome.intensity("all"), 0.6327 * 9 * field * field * 0.8 * 0.5));
}

TEST(XrayTube, HasCoppersLinesAndYield) {
  const Outcome outcome = emitted(
      "Source_lab", "material_datafile = 'Cu'\nE0 = 40\ntake_off = 45\nfocus_xw = 0.01\nfocus_yh = 0.01",
      counter("alpha_1", "fabs(energy() - 8.0478) < 0.01") +
          counter("alpha_2", "fabs(energy() - 8.0278) < 0.01") +
          counter("beta", "fabs(energy() - 8.905) < 0.02") + counter("hard", "energy() > 20") +
          counter("beyond", "energy() > 40"));
  const double first = outcome.intensity("alpha_1").value, per_electron = 1.602e-19 / 1e-3 / 1e-4;
  EXPECT_NEAR(outcome.intensity("alpha_2").value / first, 0.52, 0.03);
  EXPECT_NEAR(outcome.intensity("beta").value / first, 0.21, 0.03);
  // Measured yields at 40 kV are 3e-4 to 5e-4 K-alpha photons per electron and steradian. Kramers's law is
  // good to a third.
  EXPECT_NEAR((first + outcome.intensity("alpha_2").value) * per_electron, 4e-4, 1e-4);
  EXPECT_TRUE(within(0.33, {outcome.intensity("hard").value * per_electron},
                     2.2e-6 * 29 * (40 * std::log(2) - 20) / (4 * pi)));
  EXPECT_EQ(outcome.rays("beyond"), 0);
}

TEST(XrayTube, TheAnodeShadesHalfOfAWindowInItsPlane) {
  const Outcome outcome = emitted("Source_lab", "material_datafile = 'Mo'\nE0 = 5\ntake_off = 0");
  EXPECT_NEAR(static_cast<double>(outcome.rays("all")), 1e5, 4.5 * std::sqrt(5e4));
  EXPECT_EQ(outcome.component("source").not_a_number, 0);
}

}  // namespace psim::test::xray
