// These tests check tables of S(q, w) and S(q) against the cross-sections in their headers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/components/warnings.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

class SqwSumRule : public WithDataFolder {
 protected:
  static constexpr const char* kHeader = "# V_rho 0.03\n# sigma_coh 10\n# Temperature 300\n# classical 1\n";

  // The table reaches 20/angstrom. `gain` is the ratio of the two sides at 1 meV.
  void write_matrix(const std::function<double(double)>& structure, double gain = 1) const {
    std::string axis, matrix;
    for (int row = 0; row < 80; ++row) {
      const double q = 0.25 * (row + 0.5);
      axis += fmt::format("{} ", q);
      matrix += fmt::format("{} {} {}\n", gain * structure(q) / 3, structure(q) / 3, structure(q) / 3);
    }
    folder.write("table", kHeader + axis + "\n# energy\n-1 0 1\n# matrix\n" + matrix);
  }

  static std::string sample(const std::string& keys = "") {
    return beam(4) + component("sample", "Isotropic_Sqw", "radius = 0.01\nSqw_coh = 'table'\n" + keys);
  }
};

TEST_F(SqwSumRule, RefusesAMatrixThatScattersMoreThanItsAtomsCan) {
  // A liquid's peak is balanced by the hollow below it.
  write_matrix([](double q) { return q < 1.5 ? 0.1 : q < 2 ? 6 : 2; });
  EXPECT_EQ(refusal(sample(), finding_files()), "");
  // This one is spliced from two parts of different scale, and the next was measured only up to 10/angstrom.
  for (const auto& structure :
       {+[](double q) { return q < 7 ? 2.3 : 1; }, +[](double q) { return q < 10 ? 1.0 : 0; }}) {
    write_matrix(structure);
    EXPECT_THAT(refusal(sample(), finding_files()), ::testing::HasSubstr("where the sum rule allows 1"));
    EXPECT_EQ(refusal(sample("norm = 1\n"), finding_files()), "");
  }
}

TEST_F(SqwSumRule, RefusesAnElasticTableOnAnotherScale) {
  const auto write = [&](double value) {
    folder.write("table",
                 fmt::format("{0}# column_q 1\n# column_Sq 2\n0 {1}\n5 {1}\n10 {1}\n", kHeader, value));
  };
  write(1);
  EXPECT_EQ(refusal(sample(), finding_files()), "");
  write(3);
  EXPECT_THAT(refusal(sample(), finding_files()), ::testing::HasSubstr("has a mean of 3 "));
  EXPECT_EQ(refusal(sample("sigma_coh = 3\n"), finding_files()), "");
}

TEST_F(SqwSumRule, GivesNoSecondBoseFactorToATableThatHasOne) {
  write_matrix([](double) { return 1.0; }, std::exp(-11.605 / 300));
  EXPECT_THAT(warnings_about(sample(), finding_files()),
              ::testing::HasSubstr("show 300 K. It is taken as quantum"));
}

}  // namespace psim::test
