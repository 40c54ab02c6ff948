// These tests are of the photon itself: in scripts, in frames, and in monitors.
#include "tests/components/xray/photons.hpp"

namespace psim::test::xray {

TEST(Photon, ScriptsSeeItsWaveVectorPhaseAndTime) {
  const std::string checks =
      counter("wave",
              "fabs(kz - E2K * 10) < 1e-12 && kx == 0 && fabs(energy() - 10) < 1e-12 && fabs(wavelength() - "
              "1.23984) < 1e-5") +
      component("flight", "Arm", "extend = 'kept = phi; PROP_DL(2);'") +
      counter("flown",
              "fabs(z - 2) < 1e-12 && fabs(t * M_C - 2) < 1e-12 && fabs(phi - kept - 2e10 * kz) < 1e-3") +
      component("plane", "Arm", "at = [0, 0, 3]\nextend = 'PROP_Z0; kept = phi; kz *= 2; t += 1e-9;'") +
      counter("changed", "z == 0 && fabs(energy() - 20) < 1e-12 && fabs(phi - kept) < 1e-3");
  const Outcome outcome = run(photons(10) + checks, options(100));
  for (const char* name : {"wave", "flown", "changed"}) EXPECT_EQ(outcome.rays(name), 100) << name;
}

TEST(Photon, IntersectionsGiveDistances) {
  const std::string script =
      "double a, b; z = -5; sphere_intersect(&a, &b, x, y, z, kx, ky, kz, 1); kept = a * b;"
      "ellipsoid_intersect(&a, &b, x, y, z, kx, ky, kz, 1, 0, 2, NULL); kept += a * b;"
      "paraboloid_intersect(&a, &b, 2, 0, z, kx, ky, kz, 1, 1, 1); kept += a";
  EXPECT_EQ(run(photons(10, script) + counter("right", "fabs(kept - (24 + 21 + 9)) < 1e-9"), options(10))
                .rays("right"),
            10);
}

TEST(Photon, FramesTurnItsFieldAndASplitKeepsItsEnergy) {
  const Outcome outcome = run(photons(10, "Ex = 1; kz *= 1 + rand01(); kept = kz") +
                                  component("turned", "Arm", "rotated = [0, 0, 90]\nsplit = 3") +
                                  counter("right", "fabs(Ey + 1) < 1e-12 && fabs(kz - kept) < 1e-12"),
                              options(1000));
  EXPECT_EQ(outcome.rays("right"), 3000);
}

TEST(Photon, MonitorsMeasureKiloelectronvoltsAndAngstroms) {
  const std::string monitors =
      component("energy", "E_monitor", "at = [0, 0, 3]\nEmin = 12.3\nEmax = 12.5\nnE = 1") +
      component("wavelength", "L_monitor", "Lmin = 0.999\nLmax = 1.001\nnL = 1") +
      component("time", "TOF_monitor", "tmin = 1.0e-8\ntmax = 1.001e-8\nnt = 1") +
      component("any", "Monitor_nD",
                "xwidth = 1\nyheight = 1\noptions = 'kz limits=[6.28 6.29] energy limits=[12.3 12.5]'") +
      component("rings", "PSD_monitor", "radius = 0.1\nnr = 4");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(photons(12.4, "x = 0.03") + monitors, in_precision(precision, 100));
    for (const char* name : {"energy", "wavelength", "time", "any"})
      EXPECT_EQ(outcome.rays(name), 100) << name;
    EXPECT_EQ(outcome.monitor("energy").layout.axes.at(0).unit, "keV");
    EXPECT_EQ(outcome.monitor("rings").bins.at(1).rays, 100);
  }
}

TEST(Photon, HasNoVelocityAndDoesNotFall) {
  EXPECT_THAT(refusal(photons(10, "vz = 1")), HasSubstr("'vz'"));
  RunOptions falling = options();
  falling.gravity = true;
  EXPECT_THAT(refusal(photons(10), falling), HasSubstr("X-rays do not fall"));
}

namespace {

constexpr double kSlitDistance = 4e-6, kSlitWidth = 1e-6;

// A plane wave of 1 angstrom lights two slits 100 m from its source. The screen is 1 m behind them.
std::string two_slits(const std::string& keys = "") {
  const std::string window =
      "dist = 1\nfocus_xw = 150e-6\nfocus_yh = 1e-9\nyheight = 1e-9\nxwidth = 1e-6\ngroup = 'slits'\n";
  return kHeading + component("wave", "Source_div", "lambda0 = 1\nrandomphase = false\nxwidth = 5e-6") +
         component("left", "Slit", "at = [-2e-6, 0, 100]\n" + window + keys) +
         component("right", "Slit", "at = [4e-6, 0, 0]\n" + window) +
         component("screen", "PSD_monitor_coh",
                   "at = [-2e-6, 0, 1]\nxwidth = 150e-6\nyheight = 1e-9\nnx = 75\nny = 1");
}

}  // namespace

TEST(CoherentSum, TwoSlitsGiveYoungsFringes) {
  const Outcome outcome = run(two_slits(), options(2000000));
  const MonitorResult& screen = outcome.monitor("screen");
  for (int bin = 0; bin < 75; ++bin) {
    // Fresnel's integral gives the amplitude, which is close to the fringes of the far field.
    const double x = screen.layout.axes[0].centre(bin), envelope = pi * kSlitWidth * x / 1e-10;
    const auto wave = [&](double phase) {
      return integrate(
          [&](double u) {
            return std::cos(pi * (std::pow(x - u - kSlitDistance / 2, 2)) / 1e-10 + phase) +
                   std::cos(pi * std::pow(x - u + kSlitDistance / 2, 2) / 1e-10 + phase);
          },
          -kSlitWidth / 2, kSlitWidth / 2, 200);
    };
    const double expected = std::hypot(wave(0), wave(pi / 2)) / 5e-6 / 75;
    const double far_field =
        0.4 / 75 *
        std::abs(std::cos(pi * kSlitDistance * x / 1e-10) * (x == 0 ? 1 : std::sin(envelope) / envelope));
    EXPECT_NEAR(expected, far_field, 0.04 * 0.4 / 75);
    EXPECT_TRUE(agrees(screen.estimate(screen.bins[bin]), expected)) << x;
  }
}

TEST(CoherentSum, ErrorBarsAreTheScatterBetweenSeeds) {
  constexpr int kSeeds = 40;
  for (const char* keys : {"", "split = 20"}) {
    std::vector<double> sum(76), squares(76), claimed(76);
    for (int seed = 0; seed < kSeeds; ++seed) {
      RunOptions seeded = options(*keys == 0 ? 20000 : 2000);
      seeded.seed = seed + 1;
      const Outcome outcome = run(two_slits(keys), seeded);
      const MonitorResult& screen = outcome.monitor("screen");
      for (int bin = 0; bin <= 75; ++bin) {
        const Estimate estimate = screen.estimate(bin < 75 ? screen.bins[bin] : screen.total);
        sum[bin] += estimate.value, squares[bin] += estimate.value * estimate.value,
            claimed[bin] += estimate.error * estimate.error;
      }
    }
    const auto ratio = [&](int bin) {
      return (squares[bin] - sum[bin] * sum[bin] / kSeeds) / (kSeeds - 1) / (claimed[bin] / kSeeds);
    };
    double mean = 0;
    for (int bin = 0; bin < 75; ++bin) mean += ratio(bin) / 75;
    // One variance is known to sqrt(2 / 39). The bins of a split ray vary together, so their mean is known no
    // better.
    const double scatter = std::sqrt(2.0 / (kSeeds - 1));
    EXPECT_NEAR(mean, 1, 4.5 * scatter / std::sqrt(*keys == 0 ? 75 : 10)) << keys;
    EXPECT_NEAR(ratio(75), 1, 3 * scatter) << keys;
  }
}

TEST(CoherentSum, RefusesSinglePrecision) {
  EXPECT_THAT(refusal(two_slits(), in_precision(Precision::kSingle)), HasSubstr("'screen' adds up phases"));
}

}  // namespace psim::test::xray
