// These tests compare the pulsed sources with McStas 3.7.25, which traced 1e6 rays for each case.
#include "tests/components/moderators/tables.hpp"
#include "tests/components/sources/probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

// A cut says which rays a figure counts. The rays are seen at the source, from a frame at z = 1.
using Cuts = std::vector<std::string>;
const Cuts kEssCuts = {
    "1", "x > 0.025", "x < -0.025", "fabs(y) > 0.012", "vz > 2400", "z > -0.99 || z < -1.03", "t > 2.9e-3"};
const Cuts kShortPulseCuts = {"1", "x > 0.025", "fabs(y) > 0.012", "vz > 2400", "t < 25e-6"};

class ModeratorsAgainstMcStas : public WithDataFolder {
 protected:
  void compare(const std::string& type, const std::string& keys, const Cuts& cuts,
               const std::vector<Estimate>& expected) const {
    std::string toml = component("source", type, keys);
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      toml += source_probe(fmt::format("m{}", i), "Monitor",
                           fmt::format("xwidth = 9\nyheight = 9\nwhen = '{}'\n", cuts[i]));
    }
    const Outcome outcome = run(toml, finding_files());
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      EXPECT_TRUE(agrees(outcome.intensity(fmt::format("m{}", i)), expected.at(i))) << cuts[i] << " of\n"
                                                                                    << keys;
    }
  }

  const std::string focus = "focus_xw = 0.1\nfocus_yh = 0.05\n";
};

TEST_F(ModeratorsAgainstMcStas, EverySectorHeightAndFitOfTheEss) {
  const std::string range = focus + "dist = 2\nLmin = 0.5\nLmax = 6\n";
  compare("ESS_butterfly", range + "sector = 'N'\nbeamline = 2\nyheight = 0.03", kEssCuts,
          {{2.5087e+12, 5.9e+09},
           {4.9842e+11, 2.7e+09},
           {1.2092e+12, 4.2e+09},
           {5.0159e+11, 2.7e+09},
           {8.0941e+11, 3.6e+09},
           {1.9253e+12, 5.3e+09},
           {2.1365e+11, 1.2e+09}});
  compare("ESS_butterfly", range + "sector = 'E'\nbeamline = 4\nyheight = 0.06", kEssCuts,
          {{3.7795e+12, 9.2e+09},
           {1.6909e+12, 5.6e+09},
           {9.6437e+11, 5.1e+09},
           {2.3353e+12, 7.3e+09},
           {1.2744e+12, 6.1e+09},
           {2.3034e+12, 7.0e+09},
           {3.2192e+11, 1.8e+09}});
  compare("ESS_butterfly", range + "sector = 'S'\nbeamline = 6\nyheight = 0.03", kEssCuts,
          {{2.9454e+12, 7.1e+09},
           {8.9782e+11, 4.5e+09},
           {1.2875e+12, 4.3e+09},
           {5.8632e+11, 3.2e+09},
           {1.0265e+12, 4.9e+09},
           {4.9670e+11, 3.1e+09},
           {2.5235e+11, 1.4e+09}});
  compare("ESS_butterfly", range + "sector = 'W'\nbeamline = 7\nyheight = 0.06", kEssCuts,
          {{3.9118e+12, 9.6e+09},
           {1.5434e+12, 5.2e+09},
           {1.3103e+12, 6.5e+09},
           {2.4202e+12, 7.6e+09},
           {1.4141e+12, 7.0e+09},
           {4.4033e+11, 3.4e+09},
           {3.3876e+11, 1.9e+09}});
  compare("ESS_butterfly", range + "sector = 'E'\nbeamline = 8\nyheight = 0.03", kEssCuts,
          {{3.0369e+12, 7.4e+09},
           {1.2128e+12, 4.0e+09},
           {1.0006e+12, 4.9e+09},
           {6.0382e+11, 3.3e+09},
           {1.0684e+12, 5.2e+09},
           {7.8872e+10, 1.1e+09},
           {2.6314e+11, 1.5e+09}});
  compare("ESS_butterfly", range + "sector = 'W'\nbeamline = 11\nyheight = 0.03", kEssCuts,
          {{2.7966e+12, 7.0e+09},
           {9.0767e+11, 3.2e+09},
           {1.0667e+12, 5.2e+09},
           {5.5876e+11, 3.1e+09},
           {1.0635e+12, 5.4e+09},
           {4.7211e+10, 7.1e+08},
           {2.4095e+11, 1.4e+09}});
}

TEST_F(ModeratorsAgainstMcStas, TheEssWithTimeFocusingAndScales) {
  compare(
      "ESS_butterfly",
      focus +
          "dist = 2\nsector = 'S'\nbeamline = 3\nLmin = 1\nLmax = 3\ncold_frac = 0.3\nc_performance = 1.5\n"
          "t_performance = 0.7\nacc_power = 2\ntmax_multiplier = 1.1\ntfocus_dist = 4\ntfocus_time = 4e-3\n"
          "tfocus_width = 2e-3",
      kEssCuts,
      {{4.5596e+11, 8.0e+08},
       {6.8007e+10, 1.4e+08},
       {2.6371e+11, 6.8e+08},
       {9.0711e+10, 3.6e+08},
       {9.8549e+10, 2.1e+08},
       {3.3872e+11, 7.1e+08},
       {1.4718e+10, 7.1e+07}});
}

TEST_F(ModeratorsAgainstMcStas, Moderator) {
  compare("Moderator", focus + "dist = 2\nEmin = 2\nEmax = 90\nEc = 20\ngamma = 30\nt0 = 50\nflux = 3",
          kShortPulseCuts,
          {{5.0711e+01, 5.1e-02},
           {1.4101e+01, 2.7e-02},
           {3.9656e+01, 4.5e-02},
           {3.4501e+01, 4.2e-02},
           {3.1546e+01, 4.0e-02}});
}

TEST_F(ModeratorsAgainstMcStas, Isis) {
  for (const char* name : {"TS1.maps", "TS2.e3", "table"}) folder.write(name, isis_table());
  compare("ISIS_moderator",
          focus + "dist = 2\nFace = 'maps'\nEmin = 10\nEmax = 50\nxwidth = -1\nyheight = -1\nCAngle = 0.5",
          kShortPulseCuts,
          {{2.5124e+06, 2.5e+03},
           {7.3219e+05, 1.4e+03},
           {1.9146e+06, 2.2e+03},
           {1.6065e+06, 2.0e+03},
           {2.0065e+06, 2.2e+03}});
  compare("ISIS_moderator", focus + "dist = 0.3\nFace = 'E3'\nEmin = -1.3\nEmax = -3\nSAC = 0\nCAngle = 0.5",
          kShortPulseCuts,
          {{2.1158e+08, 2.1e+05},
           {3.4159e+07, 8.5e+04},
           {1.3310e+08, 1.7e+05},
           {1.2634e+08, 1.6e+05},
           {1.6601e+08, 1.9e+05}});
  compare(
      "ViewModISIS",
      focus + "dist = 2\nFace = 'table'\nE0 = 50\nE1 = -3\nbeamcurrent = 40\nxwidth = 0.1\nyheight = 0.07",
      kShortPulseCuts,
      {{3.0765e+05, 3.1e+02},
       {7.6888e+04, 1.5e+02},
       {2.0220e+05, 2.5e+02},
       {1.9559e+05, 2.5e+02},
       {2.4521e+05, 2.7e+02}});
  Cuts delayed = kShortPulseCuts;
  delayed.back() = "t > 7e-4";
  compare("ViewModISIS", "Face = 'table'\nE0 = 10\nE1 = 50\nmodPosition = 1\ndist = -1", delayed,
          {{1.6455e+04, 1.6e+01},
           {1.3698e+03, 4.7e+00},
           {1.1518e+04, 1.4e+01},
           {1.0519e+04, 1.3e+01},
           {4.2359e+03, 8.3e+00}});
}

}  // namespace
}  // namespace psim::test
