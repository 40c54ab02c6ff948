#include <cmath>

#include "kernels/core/neutron.hpp"
#include "lib/components/windows/aluminium.hpp"
#include "tests/components/monitors/fixture.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

class Windows : public WithDataFolder {
 protected:
  double transmission(const std::string& source, const std::string& type, const std::string& keys,
                      Precision precision = Precision::kDouble) const {
    return run(source + placed("plate", type, 1, keys) +
                   placed("after", "Monitor", 2, "xwidth = 9\nyheight = 9"),
               finding_files(options(16), precision))
        .intensity("after")
        .value;
  }

  double filtered(double wavelength, const std::string& keys) const {
    return transmission(beam(wavelength), "Filter_gen", keys);
  }
};

TEST_F(Windows, AluminiumAttenuatesAlongThePath) {
  const double straight = transmission(beam(4), "Al_window", "thickness = 0.05");
  // NCrystal has 2.24 barn at 4 angstrom, at 6.023 per metre and barn.
  EXPECT_NEAR(-std::log(straight) / (0.05 * 6.023), 2.24, 0.045);
  for (const Precision precision : kBothPrecisions) {
    EXPECT_NEAR(transmission(beam(4), "Al_window", "thickness = 0.05", precision), straight, 1e-5);
    EXPECT_NEAR(
        transmission(beam(4, "vx = vz * sqrt(0.75); vz /= 2;"), "Al_window", "thickness = 0.05", precision),
        straight * straight, 1e-5);
  }
  EXPECT_NEAR(transmission(beam(4), "Al_window", "thickness = 0.05\nrotated = [0, 180, 0]"), straight, 1e-5);
}

TEST_F(Windows, AluminiumHasSharpEdgesAndTheFreeAtomsLimit) {
  const double edge = 2 * kAluminiumLattice / std::sqrt(3);
  for (const Precision precision : kBothPrecisions) {
    for (const double wavelength :
         {0.02, 0.3, 0.7, 1.8, 2.8, 4.04, 4.06, edge - 1e-4, edge + 1e-4, 7.0, 20.0, 500.0}) {
      const double passed = transmission(beam(wavelength), "Al_window", "thickness = 0.01", precision);
      EXPECT_NEAR(-std::log(passed) / 0.01 / aluminium_attenuation(wavelength), 1, 0.01) << wavelength;
    }
  }
  // The eight planes (1 1 1) have lambda^2 8 d (4 b)^2 / (2 V^2), and a Debye-Waller factor of 0.93.
  const double step = edge * edge * 4 * edge * 16 * 3.449 * 3.449 / (2 * std::pow(kAluminiumLattice, 6));
  EXPECT_NEAR((aluminium_attenuation(edge - 1e-6) - aluminium_attenuation(edge + 1e-6)) / step, 0.93, 0.01);
  EXPECT_NEAR(aluminium_attenuation(0.02) / 6.023, 1.503 * std::pow(26.75 / 27.75, 2) + 0.231 * 0.02 / 1.798,
              0.01);
}

TEST_F(Windows, AluminiumLeavesTheRayAtItsBack) {
  const Outcome outcome = run(
      beam(4) +
          placed("plate", "Al_window", 1, "thickness = 0.05\nextend = 'if (fabs(z - 0.05) > 1e-9) ABSORB;'") +
          placed("after", "Monitor", 2, ""),
      options(16));
  EXPECT_EQ(outcome.rays("after"), 16);
}

TEST_F(Windows, MayReachIntoAGuideGravity) {
  for (const char* channels : {"nslit = 1", "nslit = 3"}) {
    const Outcome outcome =
        run(beam(4, "vx = 0.01 * vz; z = 1;") + placed("plate", "Al_window", 1, "thickness = 0.03") +
                placed("guide", "Guide_gravity", 1,
                       std::string("w1 = 0.03\nh1 = 0.03\nl = 2\nm = 9\nd = 0\n") + channels) +
                placed("after", "Div1D_monitor", 3, "ndiv = 2"),
            options(16));
    // The ray meets one wall of the whole width, and two of the middle channel.
    EXPECT_EQ(only_bin(outcome.monitor("after")), std::string(channels).ends_with('3') ? 1 : 0);
  }
}

TEST_F(Windows, GraphitePassesTheFirstOrderAndStopsTheSecond) {
  for (const Precision precision : kBothPrecisions) {
    EXPECT_NEAR(transmission(beam(2.36), "Filter_graphite", "", precision), std::exp(-0.05 * 6.6), 1e-5);
    EXPECT_NEAR(transmission(beam(1.18), "Filter_graphite", "", precision), std::exp(-0.05 * 96.2), 1e-5);
  }
  EXPECT_NEAR(transmission(beam(9), "Filter_graphite", "length = 0.1"), std::exp(-0.6), 1e-9);
  // The ray enters at x = 0.1, and leaves through the side.
  EXPECT_EQ(transmission(beam(4, "vx = 0.1 * vz;"), "Filter_graphite", "xwidth = 0.205"), 0);
}

TEST_F(Windows, TableIsReadAgainstTheVariableThatIsNamed) {
  folder.write("ramp", "0 0\n10 1\n");
  const auto by = [&](const std::string& words) {
    return filtered(4, "filename = 'ramp'\noptions = '" + words + "'");
  };
  EXPECT_NEAR(by("wavelength"), 0.4, 1e-7);
  EXPECT_NEAR(by("[ k p ] multiply"), kernel::kPi / 20, 1e-7);
  EXPECT_NEAR(by("Energy"), 81.8042 / 160, 1e-6);
  EXPECT_NEAR(filtered(12, "filename = 'ramp'\noptions = 'lambda'"), 1, 1e-9);
}

TEST_F(Windows, TableIsScaledAndThenRaisedToTheThickness) {
  folder.write("ramp", "# wavelength, with an offset\n1 0\n2 0\n12 1\n");
  const std::string keys = "filename = 'ramp'\nscaling = 0.5\nthickness = ";
  for (const Precision precision : kBothPrecisions) {
    EXPECT_NEAR(transmission(beam(7), "Filter_gen", keys + "1.5", precision), 0.125, 1e-6);
    EXPECT_EQ(transmission(beam(1.5), "Filter_gen", keys + "0.1", precision), 0);
  }
  EXPECT_EQ(filtered(1.5, keys + "0"), 1);
}

TEST_F(Windows, TableSetsOrAddsToTheWeightOfEachRay) {
  folder.write("ramp", "0 0\n10 1\n");
  EXPECT_NEAR(filtered(4, "filename = 'ramp'\noptions = 'wavelength set'"), 16 * 0.4, 1e-6);
  EXPECT_NEAR(filtered(4, "filename = 'ramp'\noptions = 'wavelength add'"), 1 + 16 * 0.4, 1e-6);
}

TEST_F(Windows, TableFilterHasAFrameUnlessItIsEmpty) {
  EXPECT_EQ(filtered(4, "options = 'energy'\nxmin = 0.01"), 0);
  EXPECT_EQ(filtered(4, "xmin = 0.01"), 1);
}

TEST_F(Windows, TableFilterRefusesWhatItCannotRead) {
  folder.write("ramp", "0 0\n10 1\n");
  const auto complaint_at = [&](const std::string& keys) {
    return refusal(beam(4) + placed("plate", "Filter_gen", 1, "filename = 'ramp'\n" + keys), finding_files());
  };
  EXPECT_NE(complaint_at("").find("nothing says what the first column is"), std::string::npos);
  EXPECT_NE(complaint_at("options = 'lamda'").find("Did you mean 'lambda'?"), std::string::npos);
}

TEST_F(Windows, ShapeLeavesRaysAlone) { EXPECT_EQ(transmission(beam(4), "Shape", "radius = 3"), 1); }

}  // namespace
}  // namespace psim::test
