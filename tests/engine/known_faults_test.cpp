// These tests are the rows of docs/testing.md's table that belong to no one component or command.
#include <fmt/core.h>

#include <set>

#include "tests/support/data_folder.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {

class KnownFaults : public WithDataFolder, public ::testing::WithParamInterface<Mode> {
 protected:
  RunOptions with_rays(std::uint64_t ncount) const {
    return with_mode(GetParam(), finding_files(options(ncount)));
  }

  // Returns what a component reads in a table at that wavelength.
  double table_value(const std::string& text, double wavelength) const {
    folder.write("table", text);
    return run(beam(wavelength) +
                   component("filter", "Filter_gen",
                             "filename = 'table'\noptions = 'lambda'\nxwidth = 1\nyheight = 1") +
                   component("out", "Monitor"),
               with_rays(10))
        .intensity("out")
        .value;
  }

  static std::string perfect_guide(double side, double length) {
    return component("guide", "Guide",
                     fmt::format("w1 = {0}\nh1 = {0}\nl = {1}\nR0 = 1\nm = 1000\nalpha = 0", side, length));
  }
};

INSTANTIATE_TEST_SUITE_P(InEachMode, KnownFaults, ::testing::ValuesIn(kBothModes));

TEST_P(KnownFaults, RaysThatAre2To32ApartDiffer) {
  constexpr std::uint64_t kApart = std::uint64_t{1} << 32;
  RunOptions sparse = with_rays(kApart + 5);
  sparse.shard = {0, 1 << 19};  // Its first block holds ray 0, and its last holds ray 2^32.
  const auto columns =
      run(beam(2, "t = rand01();") +
              component("list", "Monitor_nD",
                        fmt::format("options = 'previous list t'\nwhen = '_uid % {} < 5'", kApart)),
          sparse)
          .events.at("list");
  const std::vector<double>&numbers = columns.at("ray_id"), &times = columns.at("time");
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()),
            std::set<double>({0, 1, 2, 3, 4, kApart, kApart + 1, kApart + 2, kApart + 3, kApart + 4}));
  EXPECT_EQ(std::set(times.begin(), times.end()).size(), 10);
}

TEST_P(KnownFaults, EveryWeightPassesAnAttenuatorFiveTimes) {
  const auto columns =
      run(beam(2, "t = p = 1 + rand01();") +
              component("loop", "Arm", "extend = 'p *= 0.9;'\njump = { to = 'myself', iterate = 5 }") +
              component("list", "Monitor_nD", "options = 'previous list t'"),
          with_rays(3000))
          .events.at("list");
  ASSERT_EQ(columns.at("weight").size(), 3000);
  for (std::size_t row = 0; row < 3000; ++row)
    ASSERT_NEAR(columns.at("weight")[row] / columns.at("time")[row], 0.59049, 1e-12);
}

TEST_P(KnownFaults, RaysFallInFreeFlightAndInAGuide) {
  RunOptions falling = with_rays(10);
  falling.gravity = true;
  const auto height_after = [&](const std::string& components) {
    const std::string list =
        component("list", "Monitor_nD", "at = [0, 0, 20]\nxwidth = 1\nyheight = 1\noptions = 'list y'");
    return run(beam(20) + components + list, falling).events.at("list").at("y").at(9);
  };
  EXPECT_NEAR(height_after(""), -50.146e-3, 0.0005e-3);
  EXPECT_NEAR(height_after(perfect_guide(0.01, 20)), -3.47e-3, 0.005e-3);
}

TEST_P(KnownFaults, TablesMayFallOrBeUneven) {
  constexpr double kOfWavelengths = 1e-6;  // K2V has eight digits.
  EXPECT_NEAR(table_value("3 30\n2 20\n1 10\n", 1.5), 15, kOfWavelengths);
  EXPECT_NEAR(table_value("0 0\n1 1\n10 10\n", 0.5), 0.5, kOfWavelengths);
  EXPECT_NEAR(table_value("0 0\n1 1\n10 10\n", 5.5), 5.5, kOfWavelengths);
}

TEST_P(KnownFaults, AnAbsorberTransmitsOneOverE) {
  // 0.5 barn in each cubic angstrom is 0.5 per centimetre, at 2200 m/s.
  const std::string slab = component(
      "slab", "Incoherent",
      "at = [0, 0, 1]\nxwidth = 1\nyheight = 1\nzdepth = 0.02\nsigma_inc = 0\nsigma_abs = 0.5\nVc = 1");
  const Outcome outcome =
      run(beam(1, "vz = 2200;") + slab + component("out", "Monitor", "at = [0, 0, 1]"), with_rays(100));
  EXPECT_NEAR(outcome.intensity("out").value, 0.36788, 0.000005);
}

TEST_P(KnownFaults, APerfectGuideTransfersAllBrillianceAndNoMore) {
  const std::string filled =
      beam(5, "x = 0.015 * randpm1(); y = 0.015 * randpm1(); vx = 9 * randpm1(); vy = 9 * randpm1();");
  // The cell is a 64th of the phase space: half of each side, and a quarter of each angle.
  const std::string cell = component(
      "cell", "Monitor_nD", "options = 'previous'\nwhen = 'x > 0 && y < 0 && vx > 4.5 && fabs(vy) < 2.25'");
  const Outcome outcome =
      run(filled + perfect_guide(0.030001, 30) + component("out", "Monitor", "at = [0, 0, 30]") + cell,
          with_rays(100000));
  EXPECT_NEAR(outcome.intensity("out").value, 1, 1e-12);
  EXPECT_TRUE(agrees(outcome.intensity("cell"), 1.0 / 64));
}

}  // namespace psim::test
