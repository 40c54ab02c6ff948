#include <gmock/gmock.h>

#include "tests/components/diffraction/bench.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {

using kernel::kDegree;
using kernel::kPi;

class PowderSample : public DiffractionBench {
 protected:
  static constexpr double kVolume = 66.4, kD111 = 2.3379, kD200 = 2.0247;
  static constexpr const char* kHeader = "# Vc 66.4\n# column_j 1\n# column_d 2\n# column_F2 3\n";

  PowderSample() { list("8 2.3379 1.7\n"); }

  void list(const std::string& rows) const { folder.write("list", kHeader + rows); }

  Outcome run_powder(std::initializer_list<Settings> layers, Precision precision = Precision::kDouble) const {
    return run(powder_bench(), set_to(layers, precision));
  }

  // Returns lambda^2 j d F^2 / (2 V^2), in 1/m.
  static double line_cross_section(double j, double d, double f2, double wavelength = 2) {
    return 100 * wavelength * wavelength * j * d * f2 / (2 * kVolume * kVolume);
  }

  static double cone_angle(double d) { return 2 * std::asin(1 / d); }

  // Returns what a line scatters forwards out of a slab that attenuates by `total`.
  static double out_of_slab(double line, double total, double depth, double angle) {
    return integrate([&](double z) { return line * std::exp(-total * (z + (depth - z) / std::cos(angle))); },
                     0, depth);
  }
};

TEST_F(PowderSample, EachRingHasItsAngleAndCrossSection) {
  list("6 2.0247 1.2\n8 2.3379 1.7\n24 0.9 1\n");
  const double first = line_cross_section(8, kD111, 1.7), second = line_cross_section(6, kD200, 1.2);
  const double total = first + second + 100 * 20 / kVolume * 2200 / 1978.017;
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run_powder({slab(0.02), {{"sigma_abs", 20}}}, precision);
    EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-total * 0.02)));
    EXPECT_TRUE(bins_agree(outcome.monitor("histogram"), [&](int bin) {
      const auto holds = [&](double d) {
        return bin == static_cast<int>((cone_angle(d) / kDegree - 1) / 4.5);
      };
      if (holds(kD111)) return out_of_slab(first, total, 0.02, cone_angle(kD111));
      return holds(kD200) ? out_of_slab(second, total, 0.02, cone_angle(kD200)) : 0;
    }));
  }
}

TEST_F(PowderSample, TwoSpellingsOfALineAgreeAndEndAtTheBraggEdge) {
  const auto repeated = [](const std::string& row) { return row + row + row + row + row + row + row + row; };
  // Rows of forbidden reflections come first in many lists.
  for (const std::string& rows : {std::string("8 2.3379 1.7\n"), repeated("1 2.3379 1.7\n"),
                                  "2 4.05 0\n2 4.05 0\n" + repeated("8 2.3379 1.7\n")}) {
    list(rows);
    for (const Mode mode : kBothModes) {
      const auto at = [&](double wavelength) {
        return run(powder_bench(), with_mode(mode, set_to({slab(0.05), {{"lambda", wavelength}}})));
      };
      EXPECT_TRUE(
          agrees(at(4.675).intensity("direct"), std::exp(-0.05 * line_cross_section(8, kD111, 1.7, 4.675))));
      const Outcome beyond = at(4.6761);
      EXPECT_EQ(beyond.rays("scattered"), 0U);
      EXPECT_TRUE(agrees(beyond.intensity("direct"), 1));
    }
  }
}

TEST_F(PowderSample, RingsDoNotDependOnTheDivisionOfWork) {
  folder.write("list", fcc_list());
  RunOptions divided = set_to({{{"radius", 0.005}, {"yheight", 0.03}, {"spread", 0.005}, {"lambda", 2}}});
  RunOptions on_cpu = divided;
  on_cpu.backend = Backend::kCpu;
  const Outcome first = run(powder_bench(), on_cpu);
  const std::vector<Sums>& angles = first.monitor("histogram").bins;
  // Aluminium has six rings at 2 angstrom, far above the incoherent background.
  EXPECT_EQ(std::count_if(angles.begin(), angles.end(), [](const Sums& bin) { return bin.rays > 500; }), 6);
  for (const Mode mode : kBothModes) {
    for (const int vecsize : {32, 256}) {
      divided.mode = mode;
      divided.vecsize = vecsize;
      divided.threads = vecsize == 32 ? 1 : 3;
      EXPECT_TRUE(same_results(run(powder_bench(), divided), first));
    }
  }
}

TEST_F(PowderSample, AFocusKeepsTheIntensityWithinIt) {
  const double ring = out_of_slab(line_cross_section(8, kD111, 1.7), line_cross_section(8, kD111, 1.7), 0.01,
                                  cone_angle(kD111));
  const auto share_within = [&](double sine) {
    return 2 / kPi * std::asin(sine / std::sin(cone_angle(kD111)));
  };
  const double band = ring * share_within(std::sin(5 * kDegree));
  const Outcome both = run_powder({slab(0.01), {{"d_phi", 10}}});
  EXPECT_TRUE(agrees(both.intensity("bragg"), band));
  EXPECT_TRUE(agrees(both.intensity("left"), band / 2));
  EXPECT_TRUE(agrees(both.intensity("level"), ring * share_within(std::sin(std::atan(0.01)))));
  const Outcome right = run_powder({slab(0.01), {{"d_phi", 10}, {"tth_sign", -1}}});
  EXPECT_TRUE(agrees(right.intensity("bragg"), band / 2));
  EXPECT_EQ(right.rays("left"), 0U);
  EXPECT_TRUE(agrees(
      run_powder({slab(0.01), {{"d_phi", 10}, {"tth_sign", 1}, {"focus_flip", 1}}}).intensity("rising"),
      band / 2));
  EXPECT_TRUE(agrees(run_powder({slab(0.01), {{"d_phi", 170}}}).intensity("bragg"), ring));
}

TEST_F(PowderSample, AFocusOfMoreThanEveryDirectionChangesNothing) {
  const double total = line_cross_section(8, kD111, 1.7) + 100 * 3 / kVolume;
  for (const auto& [height, width] : {std::pair(270, -360), std::pair(360, 0), std::pair(180, 720)}) {
    const Outcome outcome =
        run_powder({{{"radius", 1e-6}, {"sigma_inc", 3}, {"d_phi", height}, {"d_omega", width}}});
    EXPECT_TRUE(agrees(outcome.intensity("scattered"), 2e-6 * total)) << height;
  }
}

TEST_F(PowderSample, StrainShiftsALineAndASpreadOfDWidensIt) {
  const double d = kD111 * 1.01, spread = 2e-3;
  const double centre = cone_angle(d) / kDegree, sigma = 2 * spread * std::tan(cone_angle(d) / 2) / kDegree;
  const double ring = 1e-5 * line_cross_section(8, d, 1.7);
  const Outcome outcome = run_powder({slab(1e-5),
                                      {{"Strain", 1e6 * (1 - 1 / 1.01)},
                                       {"delta_d_d", spread},
                                       {"origin", centre - 4 * sigma},
                                       {"step", sigma / 5}}});
  EXPECT_TRUE(follows(outcome.monitor("histogram"), [&](double bins) {
    return ring * std::exp(-0.5 * kernel::square(bins / 5 - 4)) / (5 * std::sqrt(2 * kPi));
  }));
}

// McStas attenuates in the cavity, and in a second copy scatters half of the rays where they stand.
TEST_F(PowderSample, OnlyTheWallsOfATubeAttenuateAndScatter) {
  const double line = line_cross_section(8, kD111, 1.7), total = line + 100 * 20 / kVolume * 2200 / 1978.017;
  const double from_far_wall = std::exp(-total * 1e-3) * out_of_slab(line, total, 1e-3, cone_angle(kD111));
  const Settings tube = {{"radius", 0.5}, {"yheight", 0.1}, {"thickness", 1e-3}, {"sigma_abs", 20}};
  for (const Settings& variant :
       {Settings{}, Settings{{"thickness", -1e-3}}, Settings{{"concentric", 1}, {"p_transmit", 1}}}) {
    const Outcome outcome = run_powder({tube, variant});
    EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-total * 2e-3)));
    // With two copies, 0.2 % more comes from rays that scatter twice.
    EXPECT_TRUE(agrees(outcome.intensity("deep"), from_far_wall));
  }
}

// McStas gives a ray that has the cavity behind it a path of negative length, which raises its weight.
TEST_F(PowderSample, AConcentricWallReflectsAsAThickSlab) {
  const double line = line_cross_section(8, kD111, 1.7, 4.5);
  const double total = line + 100 * 3000 / kVolume * 2200 * 4.5 / kernel::kSpeedTimesWavelength;
  const Outcome outcome = run_powder({{{"radius", 0.5},
                                       {"yheight", 0.1},
                                       {"thickness", 1e-3},
                                       {"concentric", 1},
                                       {"sigma_abs", 3000},
                                       {"lambda", 4.5}}});
  EXPECT_TRUE(
      agrees(outcome.intensity("scattered"), line / (total * (1 - 1 / std::cos(cone_angle(kD111 / 2.25))))));
}

TEST_F(PowderSample, WithoutLinesItScattersOnlyIncoherently) {
  list("8 2.3379 0\n");
  const double incoherent = 100 * 2 * 3 * 0.5 / kVolume;
  const Outcome outcome = run_powder(
      {slab(1e-5), {{"sigma_inc", 3}, {"nb_atoms", 2}, {"pack", 0.5}, {"d_phi", 30}, {"d_omega", 90}}});
  EXPECT_TRUE(agrees(outcome.intensity("scattered"), 1e-5 * incoherent * std::sin(15 * kDegree) / 4));
  EXPECT_EQ(outcome.rays("bragg"), 0U);
}

// McStas takes the cross-section from q even where d is given.
TEST_F(PowderSample, Powder1TakesItsLineFromQOrD) {
  const double line = 0.8 * 0.9 * line_cross_section(8, kD111, 1.7),
               total = line + 0.8 * 100 * 20 / kVolume * 2200 / 1978.017;
  const std::string instrument =
      parameter_table({{"q", 1.8}, {"d", 0}}) + beam(2, "z = -1;") +
      component("sample", "Powder1",
                "q = 'q'\nd = 'd'\nj = 8\nF2 = 1.7\nDW = 0.9\npack = 0.8\nVc = 66.4\nsigma_abs = 20\n"
                "radius = 0\nxwidth = 1\nyheight = 1\nzdepth = 0.02\n") +
      count_where("direct", "vx == 0") + count_where("ring", "vx != 0");
  for (const Settings& settings : {Settings{{"q", 2 * kPi / kD111}}, Settings{{"d", kD111}}}) {
    const Outcome outcome = run(instrument, set_to({settings}));
    EXPECT_TRUE(agrees(outcome.intensity("ring"), out_of_slab(line, total, 0.02, cone_angle(kD111))));
    EXPECT_TRUE(agrees(outcome.intensity("direct"), std::exp(-total * 0.02)));
  }
}

TEST_F(PowderSample, RefusesWhatCannotScatter) {
  using ::testing::HasSubstr;
  folder.write("list", "# column_j 1\n# column_d 2\n# column_F2 3\n8 2.3379 1.7\n");
  EXPECT_THAT(refusal(powder_bench(), set_to({slab(0.01)})), HasSubstr("Give Vc, or density and weight"));
  EXPECT_THAT(refusal(beam(2) + component("sample", "PowderN", "radius = 0.01\nreflections = 'salt.pcr'\n")),
              HasSubstr("as a CIF file"));
  list("# Measured at 300 K, see DW 1998\n8 2.3379 1.7\n");
  EXPECT_THAT(refusal(powder_bench(), set_to({slab(0.01)})), HasSubstr("line 5 could be prose"));
}

}  // namespace psim::test
