#include <complex>

#include "tests/components/xray/photons.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test::xray {
namespace {

using Complex = std::complex<double>;

// Returns a script that puts the photon a metre before the origin, and sends it down to it at this glancing
// angle.
std::string falling_at(const std::string& angle) {
  return fmt::format("double k = kz; kept = {}; y = sin(kept); z = -cos(kept); ky = -k * y; kz = -k * z;",
                     angle);
}

std::string slab(const std::string& material, double depth) {
  return component(
      "slab", "Filter",
      fmt::format("at = [0, 0, 1]\nxwidth = 0.1\nyheight = 0.1\nzdepth = {}\nmaterial_datafile = {}", depth,
                  material));
}

// This is the curve of Darwin and Prins for silicon (111) and copper's line, with the International Tables'
// f0, f' and f''. The angle counts from Bragg's.
constexpr double kSiliconCell = 160.1826, kWavelength = kEnergyTimesWavelength / kCopperLine;
const double kBragg = std::asin(kWavelength * std::sqrt(3.0) / (2 * std::cbrt(kSiliconCell)));
const double kPerElectron = kClassicalRadius * kWavelength * kWavelength / (pi * kSiliconCell);
const Complex kSilicon111 = std::sqrt(32.0) * Complex(10.54 + 0.254, 0.330) * 0.9883;

double prins(double angle, double polarisation) {
  const Complex eta = (angle * std::sin(2 * kBragg) / kPerElectron - 8.0 * Complex(14.254, 0.330)) /
                      (polarisation * kSilicon111);
  const double root = std::norm(eta - std::sqrt(eta * eta - 1.0));
  return std::min(root, 1 / root);
}

std::string rocking(const std::string& field, const std::string& keys = "", double alpha = 0) {
  return photons(kCopperLine, falling_at(fmt::format("{} + 4e-4 * randpm1()", kBragg + alpha)) + field) +
         component("crystal", "Bragg_crystal", fmt::format("material = 'Si'\nalpha = {}\n{}", alpha, keys));
}

}  // namespace

// The coefficients are those of Hubbell and Seltzer (NIST), which tables give to a few parts in a thousand.
TEST(XrayFilter, AttenuatesAsPublished) {
  struct Case {
    const char* material;
    double energy, per_centimetre;
  };
  for (const auto& [material, energy, per_centimetre] : {Case{"'Al'", 10, 26.23 * 2.699},
                                                         {"'Cu'", 8, 52.55 * 8.96},
                                                         {"'Cu'", 10, 215.9 * 8.96},
                                                         {"'Pb'", 100, 5.549 * 11.35},
                                                         {"'H2O'\ndensity = 1", 20, 0.8096},
                                                         {"'Water, Liquid'", 10, 5.329}}) {
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(photons(energy) + slab(material, 0.01 / per_centimetre) + counter("after"),
                                  in_precision(precision, 10));
      EXPECT_NEAR(-std::log(outcome.intensity("after").value), 1, 0.005) << material;
    }
  }
}

TEST(XrayFilter, HasASharpEdge) {
  const auto depth = [](double energy) {
    return -std::log(
        run(photons(energy) + slab("'Cu'", 1e-6) + counter("after"), options(10)).intensity("after").value);
  };
  EXPECT_NEAR(depth(8.99) / depth(8.97), 278.4 / 38.29, 0.3);
}

TEST(XrayFilter, AMetalStopsTheLightThatWaterPasses) {
  const auto passed = [](const char* material) {
    return run(photons(0.002) + slab(material, 1e-4) + counter("after"), options(10))
        .intensity("after")
        .value;
  };
  EXPECT_LT(std::max({passed("'Be'"), passed("'Si'"), passed("'Au'")}), 1e-20);
  EXPECT_GT(passed("'Water, Liquid'"), 0.9);
}

// With this table, n^2 is below 0 up to 14 eV, where the material is a mirror, and steep faces reflect
// beyond.
TEST(XrayFilter, AndALensPassNothingBelowThePlasmaFrequency) {
  const TemporaryFolder folder;
  folder.write("metal.txt", "# rho 2\n# Z 4\n# A[r] 9\n0.001 1.07 0 0 0 0\n1 1.07 0 0 0 0\n");
  RunOptions finding = options(20000);
  finding.data_path = {folder.path()};
  const std::string beam =
      photons(0.01, "kz *= 4 * rand01(); x = 1e-3 * randpm1(); kx = 0.01 * kz * randpm1()");
  for (const std::string& body :
       {slab("'metal.txt'", 1e-5),
        component("slab", "Lens_parab", "at = [0, 0, 0.01]\nN = 2\nmaterial_datafile = 'metal.txt'")}) {
    const Outcome outcome =
        run(beam + body + counter("below", "energy() < 0.014") + counter("above"), finding);
    EXPECT_EQ(outcome.rays("below"), 0);
    EXPECT_GT(outcome.rays("above"), 1000);
    for (const ComponentResult& part : outcome.components) EXPECT_EQ(part.not_a_number, 0) << part.name;
  }
}

TEST(XrayFilter, ReadsATableAndNamesWhatItLacks) {
  const TemporaryFolder folder;
  folder.write("tar.txt", "# rho 2\n5 300 290\n15 100 90\n");
  RunOptions finding = options(10);
  finding.data_path = {folder.path()};
  EXPECT_TRUE(
      agrees(run(photons(10) + slab("'tar.txt'", 1e-5) + counter("after"), finding).intensity("after"),
             std::exp(-0.4)));
  EXPECT_THAT(
      refusal(photons(10) + component("lens", "Lens_parab", "material_datafile = 'tar.txt'"), finding),
      HasSubstr("no refractive index"));
  EXPECT_THAT(refusal(photons(10) + slab("'SiO2'", 1e-5)), HasSubstr("Give density"));
  EXPECT_THAT(refusal(photons(10) + slab("'silicon'", 1e-5)), HasSubstr("no chemical formula"));
}

// The same f' and f'' give silicon's delta and beta. Other tables' f'' differ by 2 %.
TEST(XrayMirror, ReflectsByFresnelsEquations) {
  for (const double angle : {1e-3, 3e-3, 3.6e-3, 6e-3, 2e-2}) {
    const Complex inside = std::sqrt(angle * angle - kPerElectron * 8 * Complex(14.254, -0.330));
    const double expected = std::norm((angle - inside) / (angle + inside));
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(photons(kCopperLine, falling_at(fmt::to_string(angle))) +
                                      component("mirror", "Mirror", "coating = 'Si'") +
                                      counter("after", "fabs(ky / kz / tan(kept) - 1) < 1e-4"),
                                  in_precision(precision, 10));
      EXPECT_NEAR(outcome.intensity("after").value, expected, 0.02 * std::min(expected, 1 - expected))
          << angle;
    }
  }
}

TEST(XrayMirror, PolarisesAtBrewstersAngle) {
  const Outcome outcome =
      run(photons(1, falling_at("PI / 4")) + component("mirror", "Mirror", "coating = 'Si'") +
          counter("all") + counter("sigma", "fabs(Ex) > 0.999"));
  EXPECT_GT(outcome.intensity("sigma").value, 0.999 * outcome.intensity("all").value);
}

TEST(XrayMirror, AnEllipseImagesOneFocusOnTheOther) {
  const Outcome outcome = run(
      photons(10, "ky = kz * 1e-5 * randpm1()") +
          component("mirror", "Multilayer_elliptic",
                    "at = [0, 0, 30]\nrotated = [0.2, 0, 0]\ntheta = 0.2\ns1 = 30\ns2 = 1\ncoating = ''") +
          component("focus", "Monitor",
                    "at = [0, '-sin(0.2 * DEG2RAD)', 'cos(0.2 * DEG2RAD)']\nyheight = 1e-11\nxwidth = 1"),
      options(1000));
  EXPECT_EQ(outcome.rays("focus"), 1000);
}

// At equal distances p, a toroid with the radii p / sin(theta) and p sin(theta) images a point without coma.
TEST(XrayMirror, CurvedOnesFocusAtTheirRadii) {
  const std::string fan = "kx = kz * 1e-5 * randpm1(); ky = kz * 1e-5 * randpm1()";
  const auto focused = [&](const std::string& type, const std::string& keys, const char* turn,
                           const char* sizes) {
    return run(photons(10, fan) +
                   component(
                       "mirror", type,
                       fmt::format("at = [0, 0, 10]\nrotated = {}\ncoating = ''\nR0 = 0.9\n{}", turn, keys)) +
                   component("out", "Arm", fmt::format("rotated = {}", turn)) +
                   component("focus", "Monitor", fmt::format("at = [0, 0, 10]\n{}", sizes)),
               options(1000))
        .intensity("focus");
  };
  const char *up = "['-RAD2DEG * asin(0.01)', 0, 0]", *point = "xwidth = 1e-8\nyheight = 1e-8";
  EXPECT_TRUE(agrees(focused("Mirror_toroid", "radius = -0.1\nradius_o = -999.9", up, point), 0.9));
  EXPECT_TRUE(agrees(focused("Mirror_elliptic", "x_a = 0.1\ny_b = 0.1\nz_c = 10", up, point), 0.9));
  EXPECT_TRUE(agrees(focused("Mirror_parabolic", "focusx = 0.05\nfocusz = 500", up, point), 0.9));
  EXPECT_TRUE(agrees(focused("Mirror_curved", "radius = 1000", "[0, 'RAD2DEG * asin(0.01)', 0]",
                             "xwidth = 1e-8\nyheight = 1"),
                     0.9));
}

TEST(XrayMirror, EndsAtHalfItsLengthToEitherSide) {
  const Outcome outcome =
      run(photons(10, "x = 0.01; z = -1 + randpm1(); kx = -0.01 * kz") +
          component("mirror", "Mirror_curved", "radius = 1e6\nzdepth = 0.5\ncoating = ''") +
          counter("reflected", "kx > 0"));
  EXPECT_TRUE(agrees(outcome.intensity("reflected"), 0.25));
}

// The tables' f0 and f' differ by half a per cent.
TEST(BraggCrystal, SiliconHasDarwinsWidthAndIntegratedReflectivity) {
  for (const auto& [field, polarisation] :
       {std::pair{"Ex = 1", 1.0}, {"Ey = kz / k; Ez = -ky / k", std::cos(2 * kBragg)}}) {
    const double share = polarisation;
    const double darwin = 2 * kPerElectron * share * std::abs(kSilicon111) / std::sin(2 * kBragg);
    const double shift = kPerElectron * 8 * 14.254 / std::sin(2 * kBragg);
    const Outcome outcome =
        run(rocking(field) + counter("all") +
                counter("plateau", fmt::format("fabs(kept - {}) < {}", kBragg + shift, darwin / 2)) +
                counter("above_half", "p * mcget_ncount() > 0.47"),
            options(4000000));
    const auto curve = [&](double angle) { return prins(angle, share) / 8e-4; };
    EXPECT_TRUE(within(0.005, outcome.intensity("all"), integrate(curve, -4e-4, 4e-4, 20000))) << field;
    EXPECT_TRUE(
        within(0.005, outcome.intensity("plateau"), integrate(curve, shift - darwin / 2, shift + darwin / 2)))
        << field;
    // Without absorption, the full width at half maximum is 3 / sqrt(8) of Darwin's.
    EXPECT_NEAR(8e-4 * static_cast<double>(outcome.rays("above_half")) / 4e6 / darwin, 3 / std::sqrt(8.0),
                0.02)
        << field;
  }
}

TEST(BraggCrystal, TwoInARowTakeEachPolarisationTwice) {
  const std::string second =
      component("second", "Bragg_crystal", "at = [0, 0.001, 0]\nmaterial = 'Si'") + counter("all");
  const auto twice = [](double angle) {
    return (std::pow(prins(angle, 1), 2) + std::pow(prins(angle, std::cos(2 * kBragg)), 2)) / 2 / 8e-4;
  };
  for (const Precision precision : kBothPrecisions)
    EXPECT_TRUE(within(0.005, run(rocking("") + second, in_precision(precision, 2000000)).intensity("all"),
                       integrate(twice, -4e-4, 4e-4, 20000)));
}

// The acceptance goes as 1 / sqrt(b), and the divergence that leaves is b times that.
TEST(BraggCrystal, AnAsymmetricCutWidensWhatItAccepts) {
  const double alpha = -0.1, b = std::sin(kBragg + alpha) / std::sin(kBragg - alpha);
  const Estimate symmetric = run(rocking("Ex = 1") + counter("all"), options(2000000)).intensity("all");
  const Outcome outcome = run(
      rocking("Ex = 1", "", alpha) + counter("all") +
          counter("tilted", fmt::format("fabs(asin(ky / (E2K * energy())) - {} - {} * (kept - {})) < 1e-6",
                                        kBragg - alpha, b, kBragg + alpha)),
      options(2000000));
  EXPECT_TRUE(within(0.02, outcome.intensity("all"), symmetric.value / std::sqrt(b)));
  EXPECT_EQ(outcome.rays("tilted"), outcome.rays("all"));
}

TEST(Grating, SendsEachOrderItsShareAtItsAngle) {
  std::string orders;
  const double step = kEnergyTimesWavelength / 0.1 / 1e4;
  for (int m = -1; m <= 4; ++m)
    orders += counter(fmt::format("order{}", m + 1),
                      fmt::format("fabs(kz / (E2K * 0.1) - (cos(kept) - {})) < {}", m * step, step / 20));
  const Outcome outcome =
      run(photons(0.1, falling_at("0.3")) +
          component("grating", "Grating_reflect", "rho_l = 1000\nR0 = 0.5\norder = 1\nd_phi = 20") + orders);
  for (int m = -1; m <= 4; ++m) {
    const double amplitude = m == 0 ? 1.0 / 3 : std::sin(pi * m / 3) / (pi * m);
    // The line's wings take 1e-4 of it beyond these limits.
    EXPECT_NEAR(outcome.intensity(fmt::format("order{}", m + 1)).value, 0.5 * amplitude * amplitude,
                4.5 * outcome.intensity(fmt::format("order{}", m + 1)).error + 1e-5)
        << m;
  }
}

// Beryllium has delta = 3.41e-6 and mu = 119.5 / m at 10 keV.
TEST(XrayLens, FocusesAtItsRadiusOverTwiceItsLensesAndDelta) {
  const double focal_length = 5e-4 / (2 * 10 * 3.41e-6);
  const std::string wide = "x = 3e-4 * randpm1(); y = 3e-4 * randpm1()";
  const auto focus = [&](double middle, const char* width) {
    return component(
        "focus", "Monitor",
        fmt::format("at = [0, 0, {}]\nxwidth = {}\nyheight = 2e-6", middle + focal_length, width));
  };
  const double absorbed = integrate([](double y) { return std::exp(-119.5 * 10 * y * y / 5e-4) / 6e-4; },
                                    -3e-4, 3e-4),
               web = std::exp(-119.5 * 1e-3);
  const std::string keys = "at = [0, 0, 1]\nN = 10\nr = 5e-4\nmaterial_datafile = 'Be'\n";
  for (const Precision precision : kBothPrecisions) {
    const RunOptions chosen = in_precision(precision);
    EXPECT_TRUE(
        agrees(run(photons(10, wide) + component("lens", "Lens_simple", keys) + focus(0, "2e-6"), chosen)
                   .intensity("focus"),
               1));
    EXPECT_TRUE(within(
        0.005,
        run(photons(10, wide) + component("lens", "Lens_parab", keys + "r_ap = 5e-4") + focus(0.003, "2e-6"),
            chosen)
            .intensity("focus"),
        web * absorbed * absorbed));
    EXPECT_TRUE(
        within(0.005,
               run(photons(10, wide) + component("lens", "Lens_parab_Cyl", keys) + focus(0.004, "1"), chosen)
                   .intensity("focus"),
               web * absorbed));
  }
}

// By Fermat's principle, all rays reach a focus with one phase.
TEST(XrayLens, KeepsAWaveInPhaseAtItsFocus) {
  for (const char* type : {"Lens_simple", "Lens_parab"}) {
    const std::string toml =
        photons(10, "y = 1e-4 * randpm1(); phi = 0") +
        component(
            "lens", type,
            "at = [0, 0, 1]\nr = 5e-5\nmaterial_datafile = 'Be'\nextend = 'p = 1.0 / mcget_ncount();'") +
        component("focus", "PSD_monitor_coh",
                  fmt::format("at = [0, 0, {}]\nxwidth = 1e-5\nyheight = 1e-5\nnx = 1\nny = 1",
                              5e-5 / (2 * 3.41e-6)));
    EXPECT_GT(run(toml, options(1000)).intensity("focus").value, 0.99) << type;
  }
}

}  // namespace psim::test::xray
