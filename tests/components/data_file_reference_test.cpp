// These tests compare tables and meshes with McStas 3.7.25, which traced 4e6 rays in the same instrument.
#include <fmt/core.h>

#include "tests/support/data_folder.hpp"

namespace psim::test {

class DataFilesAgainstMcStas : public WithDataFolder {
 protected:
  void compare(const std::string& source_keys, const std::map<std::string, Estimate>& expected,
               bool compares_shares = false) const {
    folder.write("mirror.rfl", "0 1.02\n0.02 0.97\n0.03 0.9\n0.055 0.7\n0.07 0.05\n0.08 0\n");
    folder.write("flux.dat", "1 2\n2 30\n3 45\n5 20\n9 1\n");
    folder.write("wedge.off",
                 "OFF\n6 5 0\n0 0 0\n3 0 0\n1 0 2\n0 2 0\n3 2 0\n1 2 2\n"
                 "3 0 1 2\n3 3 4 5\n4 0 1 4 3\n4 1 2 5 4\n4 2 0 3 5\n");
    const auto placed = [](const char* name, const char* type, double x, double z, const std::string& keys) {
      return component(name, type, fmt::format("relative = 'absolute'\nat = [{}, 0, {}]\n{}", x, z, keys));
    };
    const auto monitor = [&](const char* name, double z, double size) {
      return placed(name, "Monitor", 0, z,
                    fmt::format("restore_neutron = 1\nxwidth = {0}\nyheight = {0}", size));
    };
    const Outcome outcome = run(
        placed("s", "Source_gen", 0, 0,
               "xwidth = 0.04\nyheight = 0.04\ndist = 2\nfocus_xw = 0.03\nfocus_yh = 0.03\nflux_file = "
               "'flux.dat'\n" +
                   source_keys) +
            monitor("source", 1, 1) +
            placed("corner", "Monitor", 0, 1.5,
                   "restore_neutron = 1\nxmin = 0\nxmax = 1\nymin = 0\nymax = 1") +
            placed("g", "Guide", 0, 2, "w1 = 0.03\nh1 = 0.03\nw2 = 0.02\nl = 5\nreflect = 'mirror.rfl'") +
            monitor("guide", 7.001, 1) +
            placed("gg", "Guide_gravity", 0, 7.002,
                   "w1 = 0.02\nh1 = 0.03\nl = 3\nnslit = 2\nreflect = 'mirror.rfl'") +
            monitor("channels", 10.003, 1) +
            placed(
                "skin", "Monitor_nD", -0.004, 10.05,
                "geometry = 'wedge.off'\nxwidth = 0.012\nyheight = 0.01\nzdepth = 0.02\nrestore_neutron = 1\n"
                "options = 'lambda limits=[0 10] bins=5'") +
            placed("v", "Incoherent", 0, 10.1,
                   "geometry = 'wedge.off'\nyheight = 0.012\np_interact = 0\nrotated = [10, 20, 30]") +
            monitor("direct", 10.3, 0.05) +
            placed("side", "Monitor", 0.1, 10.1, "rotated = [0, 90, 0]\nxwidth = 0.2\nyheight = 0.2"),
        finding_files(options(100000)));
    const double scale =
        compares_shares ? outcome.intensity("source").value / expected.at("source").value : 1;
    for (const auto& [name, estimate] : expected)
      EXPECT_TRUE(agrees(outcome.intensity(name), Estimate{scale * estimate.value, scale * estimate.error}))
          << name;
  }
};

TEST_F(DataFilesAgainstMcStas, FluxPerRow) {
  compare("I1 = 3", {{"source", {1.08323, 6.4e-04}},
                     {"corner", {0.270959, 3.2e-04}},
                     {"guide", {0.707643, 4.6e-04}},
                     {"channels", {0.536449, 3.8e-04}},
                     {"skin", {0.106053, 1.7e-04}},
                     {"direct", {0.445333, 3.5e-04}},
                     {"side", {0.00292468, 1.6e-05}}});
}

// McStas puts each value of a matrix at the lower edge of its bin, so its limits were half a bin higher.
// Its matrices also change the total, so only the shares of that can agree.
TEST_F(DataFilesAgainstMcStas, LogarithmicFluxAndPhaseSpace) {
  folder.write("x.dat", "# xylimits: -0.02 0.02 -1 1\n1 2 6 3\n4 9 5 1\n");
  folder.write("y.dat", "# xylimits: -0.02 0.02 -1 1\n3 1\n5 8\n1 2\n");
  compare(
      "flux_file_perAA = 1\nflux_file_log = 1\nLmin = 2.5\nLmax = 8\nxdiv_file = 'x.dat'\nydiv_file = "
      "'y.dat'",
      {{"source", {0.0109166, 7.8e-06}},
       {"corner", {0.00312275, 4.6e-06}},
       {"guide", {0.00818136, 6.2e-06}},
       {"channels", {0.00621635, 5.2e-06}},
       {"skin", {0.00121795, 2.3e-06}},
       {"direct", {0.00517549, 4.8e-06}},
       {"side", {3.42561e-05, 2.2e-07}}},
      true);
}

}  // namespace psim::test
