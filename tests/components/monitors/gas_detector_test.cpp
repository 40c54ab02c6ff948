#include <cmath>
#include <numeric>

#include "kernels/core/neutron.hpp"
#include "tests/components/monitors/fixture.hpp"
#include "tests/components/monitors/gas_tables.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

// An ideal gas at 298 K captures this much, in 1/m at 1 bar and 1.8 angstrom.
constexpr double kCapturePerBar = 1e5 / (1.380649e-23 * 298.04) * 5333e-28;

class GasDetector : public WithDataFolder {
 protected:
  GasDetector() {
    write_gas_tables(folder);
    // At 1 bar, the ions go 6 mm and 2 mm.
    folder.write("even", "# first ion\n600 0.1\n# second ion\n200 0.1\n# capture\n5333e-28\n");
  }

  // The detector is called "gas", and 1 m ahead; "after" counts what passes it.
  Outcome detect(const std::string& source, const std::string& keys, Precision precision = Precision::kDouble,
                 std::uint64_t ncount = 30000) const {
    return run(
        source + placed("gas", "PSD_Detector", 1, keys) + placed("after", "PSD_monitor_4PI", 0, "radius = 9"),
        finding_files(options(ncount), precision));
  }

  std::string complaint_at(const std::string& keys) const {
    return refusal(beam(2) + placed("gas", "PSD_Detector", 1, keys), finding_files());
  }

  const std::string even_gas = "FN_Conv = 'even'\nFN_Stop = 'even'\nPressureConv = 1\nPressureStop = 0\n";
};

TEST_F(GasDetector, CountsWhatItsGasAbsorbsAndPassesTheRest) {
  const double passed = std::exp(-kCapturePerBar * 5 * 2 * 0.01);
  const std::string common = std::string(kGasKeys) + "threshold = 0\nyheight = 0.1\nzdepth = 0.01\n";
  // The last banana is entered from behind, through the part of its circle that holds no gas.
  for (const char* shape : {"xwidth = 0.1\n", "radius = 0.005\nnx = 1\n", "radius = 2\nangle = 40\n",
                            "radius = 0.5\nangle = 40\n"}) {
    for (const double forced : {0.0, 0.9, 1.0}) {
      const Outcome outcome = detect(beam(3.6), fmt::format("{}{}p_interact = {}", common, shape, forced),
                                     forced == 0.9 ? Precision::kSingle : Precision::kDouble, 10000);
      EXPECT_TRUE(agrees(outcome.intensity("gas"), {1 - passed, 2e-5})) << shape << forced;
      EXPECT_TRUE(agrees(outcome.intensity("after"), {passed, 2e-5})) << shape << forced;
    }
  }
}

TEST_F(GasDetector, BananaHasNoGasBeyondItsArc) {
  const Outcome outcome =
      detect(beam(2), std::string(kGasKeys) + "radius = 2\nangle = 40\nyheight = 1\nrotated = [0, 21, 0]",
             Precision::kDouble, 100);
  EXPECT_EQ(outcome.rays("gas"), 0);
  EXPECT_EQ(outcome.intensity("after").value, 1);
}

TEST_F(GasDetector, PointSpreadsEvenlyOutToTheCentreOfCharge) {
  // (600 keV * 3 mm - 200 keV * 1 mm) / 800 keV is 2 mm. The beam starts deep in the gas.
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        detect(beam(1.8), even_gas + "xwidth = 0.004\nborderx = 1\nyheight = 1\nzdepth = 9\nnx = 16\nny = 1",
               precision);
    EXPECT_TRUE(follows(outcome.monitor("gas"), [](double) { return 250; }));
  }
}

TEST_F(GasDetector, ChargeDivisionBlursAlongTheArcAndUpward) {
  const auto normal = [](double x) { return std::exp(-x * x / 0.02) / std::sqrt(0.02 * kernel::kPi); };
  const std::string banana =
      even_gas +
      "radius = 2\nawidth = 1\nyheight = 2\nzdepth = 1\nxChDivRelSigma = 0.1\nyChDivRelSigma = 0.05\n";
  EXPECT_TRUE(follows(detect(beam(1.8), banana + "nx = 100\nny = 1").monitor("gas"), normal));
  EXPECT_TRUE(follows(detect(beam(1.8), banana + "nx = 1\nny = 200").monitor("gas"), normal));
}

TEST_F(GasDetector, WallTakesPartOfThePulse) {
  // 3 mm from a wall, the first ion is cut short at cosines above 1/2, and leaves 300 keV / cosine.
  const Outcome outcome = detect(beam(1.8, "x = 0.497;"),
                                 even_gas + "xwidth = 1\nborderx = 0\nyheight = 1\nzdepth = 9\nverbose = 1");
  const MonitorResult& pulses = outcome.monitor("gas_pulse_height");
  const auto add = [](double sum, const Sums& bin) { return sum + bin.w; };
  const double low = std::accumulate(pulses.bins.begin(), pulses.bins.begin() + 600, 0.0, add) / 30000;
  const double expected = integrate(
      [](double cosine) {
        const double energy = 200 + 300 / cosine;
        return std::erfc((energy - 600) / std::sqrt(energy / 2)) / 4;
      },
      0.5, 1);
  EXPECT_TRUE(agrees({low, std::sqrt(low / 30000)}, expected));
  EXPECT_EQ(pulses.total.rays, outcome.rays("gas"));
}

TEST_F(GasDetector, LensUndoesParallax) {
  // From the centre at a slope of 0.4, the ray climbs from y = 0.4 to 0.44. The lens magnifies by 5 % at
  // most.
  const std::string source = beam(1.8, "z = 1; vy = 0.4 * vz;");
  const std::string keys = std::string(kGasKeys) +
                           "radius = 1\nzdepth = 0.1\nangle = 20\nyheight = 1\nPressureStop = 100\n"
                           "PressureConv = 1\ntype_ = 'events'\ndc = 0.1\nLensOn = ";
  for (const int lens : {0, 1}) {
    const Outcome outcome = detect(source, fmt::format("{}{}", keys, lens), Precision::kDouble, 200);
    const auto& events = outcome.events.at("gas");
    ASSERT_GT(events.at("y").size(), 100);
    for (std::size_t i = 0; i < events.at("y").size(); ++i) {
      const double z = events.at("z")[i];
      EXPECT_NEAR(events.at("y")[i], 0.4 * z * std::exp(lens * (1.1 - z) * (1.1 - z) / 0.2), 5e-5);
    }
  }
}

TEST_F(GasDetector, FollowsTheFallOfARay) {
  RunOptions falling = finding_files(options(200));
  falling.gravity = true;
  const std::string keys = std::string(kGasKeys) + "yheight = 0.22\nzdepth = 0.002\nnx = 1\nny = 11\n";
  const Outcome outcome = run(
      beam(20) + placed("banana", "PSD_Detector", 0, keys + "radius = 17.9\nangle = 1\nrestore_neutron = 1") +
          placed("box", "PSD_Detector", 17.9, keys + "xwidth = 1"),
      falling);
  EXPECT_EQ(only_bin(outcome.monitor("banana")), 3);  // That bin is 40 mm down.
  EXPECT_EQ(only_bin(outcome.monitor("box")), 3);
}

TEST_F(GasDetector, RefusesTablesAndShapesThatDoNotFit) {
  folder.write("short", "600 0.1\n# second ion\n200 0.1\n");
  const std::string box = "xwidth = 1\nyheight = 1\n";
  const std::pair<std::string, std::string> cases[] = {
      {box + "FN_Conv = 'short'", "this has 2 blocks"},
      {box + "FN_Conv = 'converter'\nFN_Stop = 'even'", "its energies differ"},
      {box + "radius = 1", "give either xwidth"},
      {"radius = 1\nyheight = 1\nangle = 361", "more than a full circle"},
  };
  for (const auto& [keys, words] : cases)
    EXPECT_NE(complaint_at(keys).find(words), std::string::npos) << complaint_at(keys);
}

}  // namespace
}  // namespace psim::test
