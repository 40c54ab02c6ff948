#include <cmath>
#include <numbers>

#include "tests/components/optics/flood.hpp"

namespace psim::test {
namespace {

// The slopes reach 0.02 either way, in both planes.
constexpr const char* kFanScript = "vx = vz * 0.04 * (rand01() - 0.5); vy = vz * 0.04 * (rand01() - 0.5);";

double slope_of_arcminutes(double angle) { return std::tan(angle / 60 * std::numbers::pi / 180); }

TEST(CollimatorLinear, TransmitsATriangleInTheSlope) {
  const Outcome outcome =
      run(beam(4, "vx = vz * 0.04 * (rand01() - 0.5);") +
          component("collimator", "Collimator_linear", "divergence = 45\ntransmission = 0.9\n") +
          component("image", "PSD_monitor", "at = [0, 0, 1]\nxwidth = 0.04\nnx = 40\nny = 1\n"));
  EXPECT_TRUE(bins_agree(outcome.monitor("image"), [](int bin) {
    const auto density = [](double slope) {
      return 0.9 * std::max(0.0, 1 - std::abs(slope) / slope_of_arcminutes(45)) / 0.04;
    };
    return integrate(density, (bin - 20) * 1e-3, (bin - 19) * 1e-3);
  }));
}

TEST(CollimatorLinear, MultipliesItsTwoSetsOfBlades) {
  const double across = 0.8 * slope_of_arcminutes(30) / 0.04;
  const double up = 0.8 * slope_of_arcminutes(60) / 0.04;
  const std::pair<std::string, double> cases[] = {{"divergence = 30\ndivergenceV = 60\n", across * up},
                                                  {"divergence = 0\ndivergenceV = 60\n", up},
                                                  {"divergence = 0\n", 1}};
  for (const Precision precision : kBothPrecisions) {
    for (const auto& [keys, share] : cases) {
      const Outcome outcome =
          flood_through("Collimator_linear", keys + "xwidth = 1\nyheight = 1\ntransmission = 0.8\n",
                        aperture_options(precision), kFanScript);
      EXPECT_TRUE(agrees(outcome.intensity("after"), share)) << keys;
    }
  }
}

TEST(CollimatorLinear, HasAWindowAtEachEnd) {
  // The rays drift 1 cm over the collimator's length, which leaves 3 cm of its 4.
  const Outcome outcome =
      flood_through("Collimator_linear", "divergence = 0\nlength = 0.5\n", options(), "vx = vz * 0.02;");
  EXPECT_TRUE(agrees(outcome.intensity("after"), 0.3));
}

TEST(CollimatorLinear, JudgesAFallingRayByItsChord) {
  const Outcome outcome = flood_through(
      "Collimator_linear", "xwidth = 1\nyheight = 1\nlength = 0.8\ndivergence = 0\ndivergenceV = 120\n",
      aperture_options(Precision::kDouble, true), "vz = 25;");
  const double slope_at_middle = 9.81 * 1.4 / (25 * 25);
  EXPECT_NEAR(outcome.intensity("after").value, 1 - slope_at_middle / slope_of_arcminutes(120), 1e-9);
}

}  // namespace
}  // namespace psim::test
