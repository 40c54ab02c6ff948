// These tests check lists of reflections against their own headers, and what a crystal makes of their rows.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/components/samples/probes.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

using ::testing::HasSubstr;

class AluminiumList : public WithDataFolder {
 protected:
  static constexpr double kEdge = 4.05, kVolume = kEdge * kEdge * kEdge, kF2 = 16 * 0.3449 * 0.3449;
  static constexpr const char* kStrength = "# sigma_coh 1.495\n# multiplicity 4\n";
  static constexpr const char* kStructure =
      "# CELL 4.05 4.05 4.05 90 90 90\n# SPCGRP F M 3 M   CUBIC STRUCTURE\n# ATOM AL 1 0.0 0.0 0.0\n";
  enum Rows { kAll, kPairs, kFamilies };

  // The atoms are at rest, and |F|^2 is `scale` times its value in barn.
  void write(const std::string& header, double scale, Rows rows = kAll, double edge = kEdge) const {
    std::string text =
        fmt::format("# lattice_a {}\n# Vc {}\n# column_h 1\n# column_j 4\n# column_d 5\n", edge, kVolume) +
        header + (header.find("column_F2") == std::string::npos ? "# column_F2 6\n" : "");
    for (int i = 0; i < 9 * 9 * 9; ++i) {
      const int h = i / 81 - 4, k = i / 9 % 9 - 4, l = i % 9 - 4, sum = h * h + k * k + l * l;
      if (sum == 0 || sum > 20 || (h + k) % 2 != 0 || (h + l) % 2 != 0) continue;
      if ((rows == kPairs && i < 364) || (rows == kFamilies && !(h >= k && k >= l && l >= 0))) continue;
      const int multiplicity = sum == 3 || sum == 12 ? 8 : sum == 4 || sum == 16 ? 6 : sum == 8 ? 12 : 24;
      text +=
          fmt::format("{} {} {} {} {:.5f} {}\n", h, k, l, multiplicity, kEdge / std::sqrt(sum), scale * kF2);
    }
    folder.write("list", text);
  }

  static std::string foil(const std::string& type, const std::string& keys = "") {
    const std::string own = type == "Isotropic_Sqw" ? "Sqw_coh = 'list'\np_interact = 0.9\n"
                            : type == "PowderN"     ? "reflections = 'list'\n"
                                                    : "reflections = 'list'\npowder = 1\nmosaic = 60\n";
    return beam(4.2, "z = -1;") +
           component("foil", type, own + keys + "xwidth = 1\nyheight = 1\nzdepth = 1e-5\n") +
           count_where("turned", "vz < 0.99 * sqrt(vx * vx + vy * vy + vz * vz)");
  }

  // Only (1 1 1) reflects, with lambda^2 j d |F|^2 / (2 V^2).
  ::testing::AssertionResult diffracts(const std::string& type, double share,
                                       const std::string& keys = "") const {
    const double whole = 1e-5 * 4.2 * 4.2 * 8 * kEdge / std::sqrt(3) * 100 * kF2 / (2 * kVolume * kVolume);
    // The foil also attenuates what it diffracts.
    const Estimate expected{share * whole, share * whole * share * whole};
    return agrees(run(foil(type, keys), finding_files(options(30000))).intensity("turned"), expected) << type;
  }
};

TEST_F(AluminiumList, HasTheUnitThatItsHeaderStates) {
  for (const char* type : {"PowderN", "Single_crystal", "Isotropic_Sqw"}) {
    write("# column_F2 6 norm of scattering factor |F|^2 in [fm^2]\n", 100);
    EXPECT_TRUE(diffracts(type, 1));
    write("# TITLE CaF2 [Fm-3m]\n# h k l j d F2 (barns)\n", 1);
    EXPECT_TRUE(diffracts(type, 1));
    for (const double scale : {1, 100}) {
      write(kStrength, scale);
      EXPECT_TRUE(diffracts(type, 1));
    }
  }
  write(kStrength + std::string("# column_F2 6 in barn\n"), 1);
  EXPECT_TRUE(diffracts("PowderN", 0.01, "barns = 0\n"));
  EXPECT_THAT(warnings_about(foil("PowderN", "barns = 0\n"), finding_files()),
              HasSubstr("100 times too weak"));
}

TEST_F(AluminiumList, IsRefusedOrReplacedIfItContradictsItsHeader) {
  const std::string header = kStrength + std::string("# column_F2 6 in barn\n");
  for (const char* type : {"PowderN", "Single_crystal", "Isotropic_Sqw"}) {
    for (const double scale : {0.1, 10.0}) {
      write(header, scale);
      EXPECT_THAT(refusal(foil(type), finding_files()), HasSubstr("its sigma_coh"));
      write(header + kStructure, scale);
      EXPECT_TRUE(diffracts(type, 1));
    }
  }
  // Aluminium's measured B of 0.82 angstrom^2 gives a Debye-Waller factor of 0.928.
  write(header + kStructure + "# T_m 933.5\n", 0.1);
  EXPECT_TRUE(diffracts("PowderN", 0.928));
  write(header + kStructure, 0.8);
  EXPECT_EQ(warnings_about(foil("PowderN"), finding_files()), "");
  write(header, 1, kAll, 4.5);
  EXPECT_THAT(refusal(foil("Single_crystal"), finding_files()),
              HasSubstr("in the cell of its lattice_ keys"));
  write("# multiplicity 1\n# density 2.7\n# weight 26.98\n", 1);
  EXPECT_THAT(refusal(foil("PowderN"), finding_files()), HasSubstr("density, weight and Vc make 4.00"));
}

TEST_F(AluminiumList, MayLeaveOutReflectionsThatItsHeaderImplies) {
  folder.write(
      "list", kStrength + std::string("# Vc 66.4\n# column_j 1\n# column_d 2\n# column_F2 3\n24 0.93 1.2\n"));
  EXPECT_EQ(warnings_about(foil("PowderN"), finding_files()), "");
}

TEST_F(AluminiumList, NamesMcStasMiscountOnlyWhereItOccurs) {
  const auto warnings = [&](const std::string& rows) {
    folder.write("list", "# Vc 64\n# column_j 4\n# column_d 5\n# column_F2 6\n" + rows +
                             "0 0 2 2 2 1\n0 0 -2 2 2 1\n");
    return warnings_about(kInMcStasDialect + foil("PowderN"), finding_files());
  };
  EXPECT_THAT(warnings(""), ::testing::Not(HasSubstr("j times")));
  EXPECT_THAT(warnings("0 0 1 2 4 0\n0 0 -1 2 4 0\n"), HasSubstr("j times"));
}

TEST_F(AluminiumList, GivesACrystalEveryReflection) {
  const std::string crystal =
      beam(1, "z = -1; vz /= 1 + 3 * rand01();") +
      component("foil", "Single_crystal",
                "reflections = 'list'\nmosaic = 60\nbarns = 1\nrotated = [10, 20, 5]\nradius = 1e-4\n") +
      count_where("turned", "vz < 0.99 * sqrt(vx * vx + vy * vy + vz * vz)");
  write("", 1);
  const Outcome whole = run(crystal, finding_files(options(20000)));
  EXPECT_TRUE(whole.corrections.empty());
  for (const Rows rows : {kPairs, kFamilies}) {
    write("", 1, rows);
    const Outcome outcome = run(crystal, finding_files(options(20000)));
    EXPECT_NEAR(outcome.intensity("turned").value / whole.intensity("turned").value, 1, 1e-9);
    EXPECT_EQ(outcome.corrections.size(), 1);
  }
  folder.write("list", "# lattice_a 4\n# column_j 4\n# column_F2 5\n5 1 1 32 1\n");
  EXPECT_THAT(refusal(crystal, finding_files()), HasSubstr("do not show the crystal's symmetry"));
}

TEST_F(AluminiumList, MayCountTheEdgesInAnotherOrderThanItsHeader) {
  const auto diffracted = [&](const std::string& rows) {
    folder.write("list",
                 "# lattice_a 3\n# lattice_b 2\n# lattice_c 1.5\n# column_d 4\n# column_F2 5\n" + rows);
    return run(foil("Single_crystal"), finding_files(options(10000))).intensity("turned").value;
  };
  const double right = diffracted("1 0 0 3 100\n-1 0 0 3 100\n");
  EXPECT_GT(right, 0);
  EXPECT_NEAR(diffracted("0 0 1 3 100\n0 0 -1 3 100\n") / right, 1, 1e-9);
}

TEST_F(AluminiumList, HasTheFormulaUnitsThatItsDensityImplies) {
  write("# density 2.7\n# weight 26.98\n# sigma_inc 10\n# column_F2 6 in barn\n", 1e-9);
  const double per_unit = 1e-5 * 100 * 10 / kVolume * 0.995;  // The factor 0.995 leaves out the forward cone.
  const auto scatters = [&](const std::string& type, const std::string& keys, double units) {
    return agrees(run(foil(type, keys), finding_files(options(30000))).intensity("turned"),
                  Estimate{units * per_unit, kernel::square(units * per_unit)});
  };
  for (const char* type : {"PowderN", "Single_crystal", "Isotropic_Sqw"})
    EXPECT_TRUE(scatters(type, "", 4)) << type;
  EXPECT_TRUE(scatters("PowderN", "nb_atoms = 2\n", 2));
  EXPECT_TRUE(scatters("PowderN", "sigma_inc = 10\n", 1));
}

}  // namespace psim::test
