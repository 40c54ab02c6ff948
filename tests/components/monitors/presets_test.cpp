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
  EXPECT_EQ(only_bin(outcome.monitor("psd")), 6 * 5 + 1);  // at (19.2, -12.2) mm
  EXPECT_EQ(only_bin(outcome.monitor("divergence")), 6 * 4 + 1);
  EXPECT_EQ(only_bin(outcome.monitor("backwards")), 358);
}

TEST(PresetMonitors, SphereSeesEachPixelsSolidAngleAndSoDoesItsTwin) {
  const std::string sphere = "radius = 0.7\nnx = 8\nny = 6";
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(isotropic_beam() + placed("first", "PSD_monitor_4PI", 0, sphere) +
                                    placed("twin", "PSD_monitor_4PI", 0, sphere),
                                in_precision(precision));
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
  EXPECT_EQ(only_bin(outcome.monitor("sphere")), 9000 - 15);  // 50.146 mm in 20 m are 0.1437 degrees
}

TEST(PresetMonitors, RestoringOneNeitherMovesNorAbsorbsARay) {
  const auto rays_after = [](double z, int restore) {
    return run(beam(4) +
                   placed("monitor", "Monitor", z, fmt::format("restore_neutron = \"{} * 1\"", restore)) +
                   placed("after", "Monitor", 1, ""),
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

}  // namespace
}  // namespace psim::test
