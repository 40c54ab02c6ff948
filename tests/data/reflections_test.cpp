#include "lib/data/reflections.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/data_folder.hpp"

namespace psim::test {

using ReflectionList = WithDataFolder;

TEST_F(ReflectionList, TheHeaderDescribesTheMaterial) {
  const MaterialHeader header(
      parsed<Table>("# column_j 4 multiplicity 'j'\n# multiplicity 2\n# V_rho 0.02\n# sigma_a 3\n"
                    "# lattice_aa 80\n# lattice_a 5\n1 2\n")
          .header);
  EXPECT_EQ(header.formula_units, 2);
  EXPECT_EQ(header.cell_volume, 50);
  EXPECT_EQ(header.absorption, 3);
  EXPECT_EQ(header.cell_lengths[0], 5);
  EXPECT_EQ(header.cell_angles[0], 80);
}

TEST_F(ReflectionList, FriedelPairsKeepTheirMultiplicity) {
  const std::string header =
      "# column_h 1\n# column_k 2\n# column_l 3\n# column_j 4\n# column_d 5\n# column_F2 6\n";
  EXPECT_EQ(read_powder_lines(parsed<Table>(header + "1 0 0 2 4 1\n0 1 0 2 4 1\n"), {})[0].multiplicity, 2);
  EXPECT_EQ(read_powder_lines(parsed<Table>(header + "1 0 0 2 4 1\n-1 0 0 2 4 1\n"), {})[0].multiplicity, 1);
}

TEST_F(ReflectionList, ColumnsComeFromTheHeaderOrElseTheFormat) {
  const std::vector<double> format = {1, 0, 0, 0, 0, 2, 0, 9};
  const auto lines = read_powder_lines(
      parsed<Table>("# column_F 3\n# column_strain 4\n6 0.5 3 100\n8 0.25 -2 0\n1 0 1 0\n"), format);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_DOUBLE_EQ(lines[0].q, std::numbers::pi);
  EXPECT_EQ(lines[0].multiplicity, 8);
  EXPECT_EQ(lines[0].f2, 4);
  EXPECT_DOUBLE_EQ(lines[1].strain, 1e-4);
}

TEST_F(ReflectionList, LinesThatHappenToCoincideKeepTheirMultiplicity) {
  const auto lines =
      read_powder_lines(parsed<Table>("2 3 1\n2 3 1\n2 2.5 1\n4 2 1\n"), std::vector<double>{1, 2, 3});
  EXPECT_EQ(lines[0].multiplicity, 2);
}

TEST_F(ReflectionList, ACrystalsRowsAreCrystallographicasByDefault) {
  const auto list = read_lattice_reflections(parsed<Table>("0 0 0 1 0 0 9\n1 -2 3 48 1.1 80 7.5\n"));
  ASSERT_EQ(list.size(), 1U);
  EXPECT_EQ(list[0].k, -2);
  EXPECT_EQ(list[0].f2, 7.5);
}

TEST_F(ReflectionList, AMissingColumnIsNamed) {
  using ::testing::HasSubstr;
  EXPECT_THAT(input_error_of([&] { read_powder_lines(parsed<Table>("# column_j 1\n8 2 1\n")); }),
              HasSubstr("'# column_d N'"));
  EXPECT_THAT(input_error_of([&] { read_lattice_reflections(parsed<Table>("1 1 1 5\n")); }),
              HasSubstr("column_F2 is 7"));
}

}  // namespace psim::test
