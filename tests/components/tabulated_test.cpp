// These tests cover the tables of the guides and of Source_gen.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/sources/probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

using ::testing::HasSubstr;

class TabulatedGuide : public WithDataFolder {
 protected:
  // Returns the reflectivity for a ray that is reflected once, with this momentum transfer.
  double reflectivity(const std::string& type, const std::string& keys, double q, const std::string& file,
                      Precision precision = Precision::kDouble) const {
    const std::string toml =
        "[parameters]\nq = 0.0\nfile = ''\n" + beam(2, "vy = q / 2 * K2V; vz = 100 * vy;") +
        component("guide", type, "w1 = 0.3\nh1 = 0.01\nl = 1\nreflect = { expr = 'file' }\n" + keys) +
        component("out", "Monitor", "at = [0, 0, 2]\nxwidth = 1\nyheight = 1\n");
    const RunOptions chosen = options(8, {{"q", fmt::format("{}", q)}, {"file", file}});
    return run(toml, finding_files(chosen, precision)).intensity("out").value;
  }
};

TEST_F(TabulatedGuide, FindsItsColumnsByTheirNames) {
  folder.write("a.csv", "R,q\n1,0\n0.5,0.05\n0,0.1\n");
  EXPECT_NEAR(reflectivity("Guide", "", 0.03, "a.csv"), 0.7, 1e-6);
}

TEST_F(TabulatedGuide, FindsTheSizesOfSegmentsByTheirNames) {
  folder.write("a.txt", "c one segment\nc\nc w1(i) w2(i) h1(i) h2(i)\n0.1 0.1 0.02 0.02\n");
  const Outcome outcome =
      run(beam(2, "x = 0.04;") + component("guide", "Guide_tapering", "l = 1\noption = 'file=a.txt'") +
              component("out", "Monitor", "at = [0, 0, 2]\nxwidth = 1\nyheight = 1\n"),
          finding_files(options(8)));
  EXPECT_EQ(outcome.rays("out"), 8);
}

TEST_F(TabulatedGuide, ReflectsAsTheTableSays) {
  folder.write("a.rfl", "0.1 0.25\n0.04 0.85\n# edge\n0.02 1.05\n0.01 1.05\n");
  for (const auto& [type, keys] :
       {std::pair{"Guide", ""}, {"Guide_gravity", ""}, {"Guide_gravity", "nslit = 3"}}) {
    for (const auto& [q, expected] : {std::pair{0.005, 1.0}, {0.03, 0.95}, {0.07, 0.55}, {0.3, 0.25}})
      EXPECT_NEAR(reflectivity(type, keys, q, "a.rfl"), expected, 1e-7) << type << keys << q;
    EXPECT_NEAR(reflectivity(type, keys, 0.07, "a.rfl", Precision::kSingle), 0.55, 1e-5);
  }
}

TEST_F(TabulatedGuide, KeepsItsFormulaIfAParameterNamesNoFile) {
  EXPECT_NEAR(reflectivity("Guide", "", 0.01, "NULL"), 0.99, 1e-12);
  EXPECT_EQ(reflectivity("Guide_gravity", "mtop = 0", 0.01, "NULL"), 0);
}

TEST_F(TabulatedGuide, LeavesABlackWallBlack) {
  folder.write("a.rfl", "0 1\n1 1\n");
  EXPECT_EQ(reflectivity("Guide_gravity", "mtop = 0", 0.01, "a.rfl"), 0);
}

TEST_F(TabulatedGuide, RefusesPercentages) {
  folder.write("a.rfl", "0 95\n0.02 99\n");
  EXPECT_THAT(input_error_of([&] { reflectivity("Guide", "", 0.01, "a.rfl"); }),
              HasSubstr("a.rfl:2: the reflectivity is 99"));
}

class TabulatedSource : public WithDataFolder {
 protected:
  // This is the etendue of a square centimetre that shines into a square degree.
  static constexpr double kEtendue = kernel::kDegree * 2 * 0.008726535498373935;

  Outcome shine(const std::string& keys, const std::string& probes,
                Precision precision = Precision::kDouble) const {
    return run(
        component("source", "Source_gen", "yheight = 0.01\nfocus_aw = 1\nfocus_ah = 1\n" + keys) + probes,
        finding_files(options(40000), precision));
  }

  ::testing::AssertionResult has_spectrum(const std::string& keys, const std::function<double(double)>& flux,
                                          Precision precision = Precision::kDouble) const {
    const Outcome outcome =
        shine("xwidth = 0.01\nflux_file = 'flux.dat'\n" + keys, wavelength_probe(), precision);
    return follows(outcome.monitor("spectrum"),
                   [&](double wavelength) { return kEtendue * flux(wavelength); });
  }
};

TEST_F(TabulatedSource, FollowsItsSpectrum) {
  folder.write("flux.dat", "1 10\n3 40\n9 10\n");
  const auto linear = [](double x) { return x < 3 ? 15 * x - 5 : 55 - 5 * x; };
  EXPECT_TRUE(has_spectrum("flux_file_perAA = 1", linear));
  EXPECT_TRUE(has_spectrum(
      "flux_file_perAA = 1\nI1 = 1e12", [&](double x) { return 1e12 * linear(x); }, Precision::kSingle));
  EXPECT_TRUE(has_spectrum("flux_file_perAA = 1\nflux_file_log = 1",
                           [](double x) { return 40 * std::pow(4, x < 3 ? (x - 3) / 2 : (3 - x) / 6); }));
  EXPECT_TRUE(has_spectrum("", [&](double x) { return linear(x) * 3 / 8; }));
}

TEST_F(TabulatedSource, IsNoBrighterForANarrowerRange) {
  folder.write("flux.dat", "1 8\n5 8\n9 8\n");
  EXPECT_TRUE(has_spectrum("Lmin = 2\nLmax = 4", [](double x) { return x > 2 && x < 4 ? 3 : 0; }));
  EXPECT_TRUE(has_spectrum("lambda0 = 9\ndlambda = 3", [](double x) { return x > 6 ? 3 : 0; }));
  EXPECT_THAT(input_error_of([&] { shine("flux_file = 'flux.dat'\nLmin = 10\nLmax = 11", ""); }),
              HasSubstr("overlap"));
}

TEST_F(TabulatedSource, PutsItsPhaseSpaceAtTheCentresOfTheBins) {
  folder.write("image.dat", "# xylimits: -0.005 0.005 -0.5 0.5\n1 3\n2 10\n");
  for (const std::string axis : {"x", "y"}) {
    const auto quadrant = [&](const std::string& name, const char* place, const char* heading) {
      return source_probe(
          name, "Monitor",
          fmt::format("xwidth = 1\nyheight = 1\nwhen = '{0} {1} 0 && v{0} {2} 0'\n", axis, place, heading));
    };
    // An xwidth of 0 is the table's.
    const Outcome outcome =
        shine(fmt::format("Lmin = 1\nLmax = 2\n{}div_file = 'image.dat'\nxwidth = {}\n", axis,
                          axis == "x" ? 0 : 0.01),
              whole_beam_probe() + quadrant("first", "<", "<") + quadrant("second", ">", "<"));
    // Along each axis, a bin holds 7/8 of its own value and 1/8 of its neighbour's.
    EXPECT_TRUE(agrees(outcome.intensity("all"), kEtendue));
    EXPECT_TRUE(agrees(outcome.intensity("first"), kEtendue * (49 * 1 + 7 * 3 + 7 * 2 + 10) / 64 / 16));
    EXPECT_TRUE(agrees(outcome.intensity("second"), kEtendue * (49 * 3 + 7 * 1 + 7 * 10 + 2) / 64 / 16));
  }
  folder.write("bare.dat", "1 3\n2 10\n");
  EXPECT_THAT(input_error_of([&] { shine("lambda0 = 1\nxdiv_file = 'bare.dat'", ""); }),
              HasSubstr("xylimits"));
}

TEST_F(TabulatedSource, KeepsItsTotalWhateverItsPhaseSpaceTables) {
  folder.write("flat.dat", "# xylimits: -0.005 0.005 -1 1\n7 7 7\n7 7 7\n");
  folder.write("peak.dat", "# xylimits: -0.01 0.01 -1 1\n0 0 0 0\n0 2 1 0\n1 9 4 0\n0 1 3 0\n0 0 0 0\n");
  for (const char* plain : {"Lmin = 1\nLmax = 2\n", "Lmin = 1\nLmax = 2\nradius = 0.006\nT1 = 300\n"}) {
    const Estimate total = shine(plain, whole_beam_probe()).intensity("all");
    for (const std::string files : {"xdiv_file = 'flat.dat'", "ydiv_file = 'peak.dat'",
                                    "xdiv_file = 'peak.dat'\nydiv_file = 'peak.dat'"})
      EXPECT_TRUE(agrees(shine(plain + files + '\n', whole_beam_probe()).intensity("all"), total))
          << plain << files;
  }
  folder.write("beside.dat", "# xylimits: 0 4 -1 1\n0 1\n0 1\n");
  EXPECT_THAT(input_error_of([&] { shine("Lmin = 1\nLmax = 2\nxdiv_file = 'beside.dat'", ""); }),
              HasSubstr("no flux at the places"));
}

}  // namespace psim::test
