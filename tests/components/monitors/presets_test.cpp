#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/monitors/fixture.hpp"

namespace psim::test {
namespace {

TEST(PresetMonitors, CountWhatCrossesTheirRectangleAndLetAllPass) {
  const Outcome outcome =
      run(white_beam() + placed("part", "Monitor", 1, "xmin = 0.005\nxmax = 1\nyheight = 0.01") +
          placed("whole", "Monitor", 2, ""));
  EXPECT_TRUE(agrees(outcome.intensity("part"), 0.125));
  EXPECT_EQ(outcome.rays("whole"), outcome.ncount);
}

TEST(PresetMonitors, SpectraFollowTheBeam) {
  const std::string instrument = white_beam() + placed("l", "L_monitor", 1, "Lmin = 3\nLmax = 5.5") +
                                 placed("e", "E_monitor", 1, "Emin = 3\nEmax = 20\nnE = 40") +
                                 placed("t", "TOF_monitor", 2, "tmin = 1100\ntmax = 3000") +
                                 placed("steps", "TOF_monitor", 2, "dt = 100");
  constexpr double kEnergyAtOneAngstrom = 81.8042;
  constexpr double kAngstromPerMicrosecond = kernel::kSpeedTimesWavelength * 1e-6 / 2;
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(instrument, in_precision(precision, 100000));
    const MonitorResult& spectrum = outcome.monitor("l");
    EXPECT_TRUE(follows(spectrum, [](double) { return 0.25; }));
    EXPECT_NEAR(spectrum.under / 1e5, 0.25, 0.006);
    EXPECT_NEAR(spectrum.under + spectrum.total.w + spectrum.over, 1e5, 1e-6);
    EXPECT_TRUE(follows(outcome.monitor("e"),
                        [](double energy) { return std::sqrt(kEnergyAtOneAngstrom / energy) / energy / 8; }));
    EXPECT_TRUE(follows(outcome.monitor("t"), [](double) { return kAngstromPerMicrosecond / 4; }));
    EXPECT_TRUE(agrees(outcome.intensity("steps"), (2000 * kAngstromPerMicrosecond - 2) / 4));
  }
}

TEST(PresetMonitors, ImagesHaveTheHorizontalAxisFirst) {
  const Outcome outcome = run(beam(4, "vx = vz * tan(1.1 * DEG2RAD); vy = vz * tan(-0.7 * DEG2RAD);") +
                                  placed("psd", "PSD_monitor", 1, "nx = 10\nny = 5") +
                                  placed("divergence", "Divergence_monitor", 1, "nh = 8\nnv = 4") +
                                  placed("backwards", "Divergence_monitor", 1,
                                         "nz = -3\nmaxdiv_h = 180\nmaxdiv_v = 180\nnh = 360\nnv = 1"),
                              options(10));
  EXPECT_EQ(only_bin(outcome.monitor("psd")), 6 * 5 + 1);  // The ray hits at (19.2, -12.2) mm.
  EXPECT_EQ(only_bin(outcome.monitor("divergence")), 6 * 4 + 1);
  EXPECT_EQ(only_bin(outcome.monitor("backwards")), 358);
}

TEST(PresetMonitors, EachAxisTakesItsOwnQuantity) {
  // The ray hits at (19.2, -12.2) mm after 1037.7 us.
  const std::string instrument =
      beam(4.1, "vx = vz * tan(1.1 * DEG2RAD); vy = vz * tan(-0.7 * DEG2RAD);") +
      placed("across", "PSDlin_monitor", 1, "nbins = 10") +
      placed("up", "PSDlin_monitor", 1, "nbins = 10\nvertical = 1\nyheight = 0.04") +
      placed("turn", "Div1D_monitor", 1, "ndiv = 8") +
      placed("climb", "Div1D_monitor", 1, "ndiv = 8\nvertical = 1") +
      placed("colour", "DivLambda_monitor", 1, "Lmin = 0\nLmax = 10\nnL = 10\nnh = 8") +
      placed("level", "DivPos_monitor", 1, "nb = 10\nndiv = 8") +
      placed("upright", "DivPos_monitor", 1, "nb = 10\nndiv = 8\nvertical = 1") +
      placed(
          "frame", "TOFLambda_monitor", 1,
          "tmin = 500\ntmax = 1500\nnt = 10\nLmin = 0\nLmax = 6\nnL = 6\nextend = 'if (SCATTERED) ABSORB;'") +
      placed("after", "Monitor", 1, "");
  const std::map<std::string, int> bins = {{"across", 6},
                                           {"up", 1},
                                           {"turn", 6},
                                           {"climb", 2},
                                           {"colour", 4 * 8 + 6},
                                           {"level", 6 * 8 + 6},
                                           {"upright", 3 * 8 + 2},
                                           {"frame", 5 * 6 + 4},
                                           {"after", 0}};
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(instrument, in_precision(precision, 10));
    for (const auto& [name, bin] : bins) EXPECT_EQ(only_bin(outcome.monitor(name)), bin) << name;
  }
}

TEST(PresetMonitors, RingsOfAnEvenBeamHaveOneIntensityPerArea) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(white_beam() + placed("rings", "PSD_monitor_rad", 1, "rmax = 0.009\nnr = 6"),
                                in_precision(precision, 20000));
    EXPECT_TRUE(follows(outcome.monitor("rings"), [](double r) { return 2 * kernel::kPi * r * 2500; }));
    EXPECT_TRUE(bins_agree(outcome.monitor("rings_avg"), [](int) { return 2500; }));
  }
}

TEST(PresetMonitors, CylinderSeesItsSolidAngleAndOnlyFromWithin) {
  const std::string wall = "radius = 0.4\nyheight = 0.6\nthmin = -30\nthmax = 120\nrestore_neutron = 1";
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(
        isotropic_beam() + placed("around", "Cyl_monitor", 0, wall) + placed("ahead", "Cyl_monitor", 1, wall),
        in_precision(precision, 20000));
    EXPECT_TRUE(follows(outcome.monitor("around"), [](double) { return 0.6 / 360; }));
    EXPECT_EQ(outcome.rays("ahead"), 0);
  }
}

TEST(PresetMonitors, TransferIsCountedFromTheNotedVelocity) {
  // A change from 1000 m/s along z to 2000 m/s along x transfers 3.551 per angstrom and 15.68 meV.
  const std::string keys =
      "vix = 'a'\nviy = 'b'\nviz = 'c'\nqmax = 5\nnq = 50\nEmin = -20\nEmax = 20\nnE = 40\n";
  const std::string instrument = "[instrument]\nuservars = ['a', 'b', 'c']\n" +
                                 beam(1, "y = 0.2; c = rand01() < 0.5 ? 1000 : 0; vx = 2000; vz = 0;") +
                                 placed("anywhere", "Sqw_monitor", 0, keys) +
                                 placed("tall", "Sqw_monitor", 0, keys + "radius = 2\nyheight = 0.5") +
                                 placed("low", "Sqw_monitor", 0, keys + "radius = 2\nyheight = 0.3") +
                                 placed("after", "Cyl_monitor", 0, "");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(instrument, in_precision(precision, 2000));
    EXPECT_EQ(only_bin(outcome.monitor("anywhere")), 35 * 40 + 35);
    EXPECT_TRUE(agrees(outcome.intensity("tall"), 0.5));
    EXPECT_EQ(outcome.rays("low"), 0);
    EXPECT_EQ(outcome.rays("after"), 2000);
  }
}

TEST(PresetMonitors, SphereSeesEachPixelsSolidAngleAndSoDoesItsTwin) {
  const std::string sphere = "radius = 0.7\nnx = 8\nny = 6";
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(isotropic_beam() + placed("first", "PSD_monitor_4PI", 0, sphere) +
                                    placed("twin", "PSD_monitor_4PI", 0, sphere),
                                in_precision(precision, 20000));
    EXPECT_EQ(outcome.rays("twin"), outcome.ncount);
    EXPECT_TRUE(bins_agree(outcome.monitor("first"), [](int bin) {
      return (std::cos(bin % 6 * kernel::kPi / 6) - std::cos((bin % 6 + 1) * kernel::kPi / 6)) / 16;
    }));
  }
}

TEST(PresetMonitors, SphereHonoursGravity) {
  RunOptions falling = options(10);
  falling.gravity = true;
  const Outcome outcome =
      run(beam(20) + placed("sphere", "PSD_monitor_4PI", 0, "radius = 20\nnx = 1\nny = 18000"), falling);
  EXPECT_EQ(only_bin(outcome.monitor("sphere")), 9000 - 15);  // 50.146 mm in 20 m are 0.1437 degrees.
}

TEST(PresetMonitors, RestoringOneNeitherMovesNorAbsorbsARay) {
  const auto rays_after = [](double z, int restore) {
    return run(beam(4) +
                   placed("monitor", "Monitor", z, fmt::format("restore_neutron = \"{} * 1\"", restore)) +
                   component("turn", "Arm", "extend = 'vx = 1;'") + placed("after", "Monitor", 1, ""),
               options(100))
        .rays("after");
  };
  EXPECT_EQ(rays_after(2, 0), 0);
  EXPECT_EQ(rays_after(2, 1), 100);
  EXPECT_EQ(rays_after(-1, 0), 0);
  EXPECT_EQ(rays_after(-1, 1), 100);
}

TEST(PresetMonitors, RefuseLimitsInTheWrongOrder) {
  const std::string message = refusal(beam(4) + placed("l", "L_monitor", 1, "Lmin = 5\nLmax = 2"));
  EXPECT_NE(message.find("Lmin = 5: it must be less than Lmax = 2"), std::string::npos) << message;
}

TEST(CylMonitor, AnglesWrapRound) {
  const Outcome outcome =
      run(beam(4, "vx = -vz; vz *= -2;") + component("m", "Cyl_monitor", "thmin = 130\nthmax = 230\nnr = 10"),
          options(8));
  EXPECT_EQ(only_bin(outcome.monitor("m")), 7);  // The angle is 206.6 degrees.
}

}  // namespace
}  // namespace psim::test
