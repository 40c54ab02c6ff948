// These tests compare with McStas 3.7.25, which traced 5e5 rays in the same instruments (1e5 for phonons).
#include "tests/components/inelastic/bench.hpp"

namespace psim::test {
namespace {

class InelasticAgainstMcStas : public WithDataFolder {
 protected:
  void write_table(const std::string& name, int classical,
                   const std::function<double(double, double)>& structure) const {
    const std::string header =
        "# sigma_coh 6\n# sigma_inc 2\n# sigma_abs 1.5\n# density 3\n# weight 40\n# Temperature 60\n";
    folder.write(name, sqw_text(header + fmt::format("# classical {}\n", classical), {0, 0.02, 401},
                                {0, 0.125, 129}, structure));
  }

  static double collective(double q, double w) {
    return (1 - std::cos(3 * q) * std::exp(-q / 2)) *
           std::exp(-std::pow(w - 3 * std::pow(std::sin(q), 2), 2) / 4);
  }

  void compare(const std::string& type, const std::string& keys,
               const std::map<std::string, Estimate>& expected) const {
    const Outcome outcome = run(
        "[instrument]\nuservars = ['n']\n" +
            beam(2, "x = 0.004 * randpm1(); y = 0.004 * randpm1(); z = -1;") +
            component("sample", type, keys + "extend = 'n = SCATTERED;'\n") + count_where("all", "1") +
            count_where("once", "n == 1") + count_where("more", "n > 1") +
            count_where("gain", "vx * vx + vy * vy + vz * vz > 2100 * 2100") + count_where("back", "vz < 0"),
        finding_files(options(100000)));
    for (const auto& [name, estimate] : expected)
      EXPECT_TRUE(agrees(outcome.intensity(name), estimate)) << name;
  }
};

TEST_F(InelasticAgainstMcStas, AHollowLiquidWithMultipleScattering) {
  write_table("coh.sqw", 1, collective);
  write_table("inc.sqw", 1, [](double q, double w) { return gaussian(w, 1 + q / 2); });
  compare("Isotropic_Sqw",
          "Sqw_coh = 'coh.sqw'\nSqw_inc = 'inc.sqw'\nradius = 0.012\nyheight = 0.04\nthickness = 0.008\n"
          "p_interact = 0.7\n",
          {{"all", {0.867567, 0.00186}},
           {"once", {0.268003, 0.000508}},
           {"more", {0.114652, 0.00128}},
           {"gain", {0.0537093, 0.000443}},
           {"back", {0.200356, 0.00102}}});
}

TEST_F(InelasticAgainstMcStas, AQuantumTableAtAnotherTemperature) {
  write_table("quantum.sqw", 0, collective);
  compare("Isotropic_Sqw", "Sqw_coh = 'quantum.sqw'\nradius = 0.01\nT = 120\n",
          {{"all", {0.871744, 0.00125}},
           {"once", {0.324285, 0.000731}},
           {"gain", {0.0522692, 0.000282}},
           {"back", {0.220673, 0.000588}}});
}

// Two lines lie close together, which makes McStas's grid fine. McStas had powder_DW = 0.8, and its lines
// have 25 / (4 pi^2) of their cross-section, so this compares all but their strength.
TEST_F(InelasticAgainstMcStas, PowderLinesToSecondOrder) {
  folder.write("lines.laz",
               "# Vc 60\n# multiplicity 4\n# sigma_coh 3\n# sigma_inc 0.5\n# sigma_abs 0.4\n# column_j 1\n"
               "# column_d 2\n# column_F2 3\n8 2.4 3\n6 2 2.5\n12 1.4 2\n24 1.399 1\n8 0.8 1\n");
  compare("Isotropic_Sqw",
          "Sqw_coh = 'lines.laz'\nxwidth = 0.02\nyheight = 0.02\nzdepth = 0.02\norder = 2\n"
          "powder_DW = '0.8 * 25 / (4 * PI * PI)'\n",
          {{"all", {0.942138, 0.00134}},
           {"once", {0.123658, 0.000422}},
           {"more", {0.0110318, 0.000107}},
           {"back", {0.0621338, 0.000296}}});
}

// McStas had DW = 0.9, and its phonons have 1 / (4 pi) of their cross-section.
TEST_F(InelasticAgainstMcStas, PhononsWithAGapAndAttenuation) {
  compare(
      "Phonon_simple",
      "radius = 0.01\nyheight = 0.03\nsigma_abs = 2\nsigma_inc = 3\na = 4.95\nb = 9.4\nM = 207.2\nc = 10\n"
      "DW = '0.9 / (4 * PI)'\nT = 150\ngap = 3\ntarget_x = 1\ntarget_z = 0.2\nfocus_r = 0.5\n",
      {{"all", {1.3548e-4, 4.67e-7}}, {"gain", {6.39544e-5, 3.04e-7}}, {"back", {3.8523e-5, 2.59e-7}}});
}

}  // namespace
}  // namespace psim::test
