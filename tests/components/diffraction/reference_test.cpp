// These tests compare with McStas 3.7.25, which traced 5e5 rays through the same instruments.
#include "tests/components/diffraction/bench.hpp"

namespace psim::test {

class DiffractionAgainstMcStas : public DiffractionBench {
 protected:
  void compare(const std::string& instrument, const Settings& settings,
               const std::map<std::string, Estimate>& expected) const {
    folder.write("list", fcc_list());
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(instrument, set_to({settings}, precision, 50000));
      for (const auto& [name, estimate] : expected) {
        EXPECT_TRUE(agrees(outcome.intensity(name), estimate))
            << name << " with " << ::testing::PrintToString(settings);
      }
    }
  }
};

TEST_F(DiffractionAgainstMcStas, Powders) {
  compare(powder_bench(),
          {{"radius", 0.01},
           {"yheight", 0.015},
           {"spread", 0.01},
           {"band", 0.5},
           {"sigma_abs", 5},
           {"pack", 0.7},
           {"DW", 0.8},
           {"Strain", 30000},
           {"delta_d_d", 0.02}},
          {{"direct", {0.73475, 0.0026}},
           {"scattered", {0.041848, 8.5e-05}},
           {"left", {0.020966, 6e-05}},
           {"level", {0.00036442, 8e-06}},
           {"rising", {0.015692, 5.2e-05}}});
  compare(powder_bench(),
          {{"xwidth", 0.01},
           {"yheight", 0.02},
           {"zdepth", 0.015},
           {"spread", 0.01},
           {"turn", 25},
           {"band", 1},
           {"Vc", 20},
           {"nb_atoms", 2},
           {"order", 0},
           {"d_phi", 40},
           {"d_omega", 70},
           {"tth_sign", 1},
           {"target_index", 2},
           {"p_inc", 0.5}},
          {{"direct", {0.96123, 0.0045}},
           {"scattered", {0.08144, 0.00026}},
           {"left", {0.0070583, 0.00013}},
           {"level", {0.0011939, 4.2e-05}},
           {"rising", {0.041767, 0.00015}}});
  compare(powder_bench(),
          {{"radius", 0.01},
           {"spread", 0.008},
           {"barns", 0},
           {"sigma_inc", -1},
           {"d_phi", 25},
           {"tth_sign", 1},
           {"focus_flip", 1},
           {"p_transmit", 0}},
          {{"direct", {0.98182, 0.013}},
           {"scattered", {8.4565e-05, 1.5e-07}},
           {"left", {4.2241e-05, 1e-07}},
           {"rising", {7.7426e-05, 1.4e-07}}});
}

TEST_F(DiffractionAgainstMcStas, Crystals) {
  compare(crystal_bench(),
          {{"radius", 0.01},
           {"yheight", 0.015},
           {"spread", 0.01},
           {"band", 0.5},
           {"turn", 17},
           {"mosaic", 100},
           {"sigma_abs", 2}},
          {{"direct", {0.78597, 0.0021}},
           {"scattered", {0.075444, 0.0002}},
           {"more", {0.0083627, 5.9e-05}},
           {"left", {0.025377, 0.00011}},
           {"level", {0.0027225, 3.9e-05}},
           {"rising", {0.032463, 0.00014}}});
  compare(crystal_bench(),
          {{"xwidth", 0.01},
           {"yheight", 0.02},
           {"zdepth", 0.015},
           {"spread", 0.01},
           {"turn", 25},
           {"band", 1},
           {"delta_d_d", 0.02},
           {"sigma_inc", 3},
           {"p_transmit", -1}},
          {{"direct", {0.8455, 0.0013}},
           {"scattered", {0.143053, 0.00052}},
           {"more", {0.0204965, 0.00019}},
           {"left", {0.0711048, 0.00036}},
           {"level", {0.00791249, 0.00012}},
           {"rising", {0.0505833, 0.00031}}});
  compare(crystal_bench(),
          {{"radius", 0.01},
           {"spread", 0.008},
           {"band", 1},
           {"recip_cell", 1},
           {"ax", 1.5},
           {"ay", 0.2},
           {"by", 1.3},
           {"bz", 0.4},
           {"cx", -0.3},
           {"cz", 1.7},
           {"mosaic", 60}},
          {{"direct", {0.892391, 0.0028}},
           {"scattered", {0.0899896, 0.00021}},
           {"more", {0.00934959, 7.8e-05}},
           {"left", {0.054149, 0.00017}},
           {"level", {0.00436799, 5.5e-05}},
           {"rising", {0.0347931, 0.00013}}});
  // McStas does not attenuate the way out after the last order, so these two crystals are thin.
  compare(crystal_bench(),
          {{"xwidth", 0.04},
           {"yheight", 0.04},
           {"zdepth", 0.0001},
           {"spread", 0.01},
           {"turn", 25},
           {"band", 1},
           {"PG", 0.3},
           {"order", 1},
           {"sigma_inc", -1},
           {"mosaic", 60}},
          {{"direct", {1.00197, 0.0032}},
           {"scattered", {0.000730745, 2.2e-06}},
           {"left", {0.00033032, 1.4e-06}},
           {"level", {5.43978e-05, 5.5e-07}},
           {"rising", {0.000248671, 1.3e-06}}});
  compare(crystal_bench(),
          {{"xwidth", 0.04},
           {"yheight", 0.04},
           {"zdepth", 0.001},
           {"spread", 0.008},
           {"offset", 0.008},
           {"turn", 29.6},
           {"RX", 0.8},
           {"RY", 0.3},
           {"order", 1},
           {"sigma_inc", -1}},
          {{"direct", {0.99114, 0.0031}},
           {"scattered", {0.0083471, 2.5e-05}},
           {"left", {0.0083471, 2.5e-05}},
           {"level", {0.0082917, 2.5e-05}}});
}

}  // namespace psim::test
