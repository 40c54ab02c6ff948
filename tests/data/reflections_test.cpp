#include "lib/data/reflections.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "tests/support/data_folder.hpp"

namespace psim::test {

namespace {

std::vector<PowderLine> powder_lines(const Table& table, std::span<const double> format = {}) {
  return read_powder_list(table, format).lines;
}

}  // namespace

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
  EXPECT_EQ(powder_lines(parsed<Table>(header + "1 0 0 2 4 1\n0 1 0 2 4 1\n"), {})[0].multiplicity, 2);
  EXPECT_EQ(powder_lines(parsed<Table>(header + "1 0 0 2 4 1\n-1 0 0 2 4 1\n"), {})[0].multiplicity, 1);
}

// A cubic crystal's (1 1 1), (2 0 0) and (2 2 0) are 26 reflections, however the list is written.
TEST_F(ReflectionList, EveryWayToListAFamilyGivesItsMultiplicity) {
  using Filter = bool (*)(int, int, int);
  const Filter all = [](int, int, int) { return true; };
  const Filter one_of_each_pair = [](int h, int k, int l) { return 25 * h + 5 * k + l > 0; };
  const Filter upper_half = [](int, int, int l) { return l >= 0; };
  const Filter one_of_each_family = [](int h, int k, int l) { return h >= k && k >= l && l >= 0; };
  const Filter mixed = [](int h, int k, int l) { return h % 2 != 0 || (h >= k && k >= l && l >= 0); };
  const Filter all_but_one = [](int h, int k, int l) { return h != 1 || k != 1 || l != 1; };
  struct Way {
    Filter lists;
    bool has_indices = true, states_multiplicity = true;
  };
  const Way ways[] = {{all},
                      {one_of_each_pair},
                      {upper_half},
                      {one_of_each_family},
                      {mixed},
                      {all_but_one},
                      {all, false},
                      {one_of_each_pair, false},
                      {one_of_each_family, false},
                      {all, true, false},
                      {one_of_each_pair, true, false}};
  std::mt19937 random(1);
  for (const Way& way : ways) {
    std::vector<std::string> rows;
    const auto add = [&](double h, int k, int l, int multiplicity, double f2) {
      rows.push_back(fmt::format("{} {} {:.4f} {}\n", way.has_indices ? fmt::format("{} {} {}", h, k, l) : "",
                                 way.states_multiplicity ? multiplicity : 1,
                                 4 / std::hypot(h, 1.0 * k, 1.0 * l), f2));
    };
    add(0.5, 0, 0, 1, 0);
    for (int i = 0; i < 125; ++i) {
      const int h = i / 25 - 2, k = i / 5 % 5 - 2, l = i % 5 - 2, sum = h * h + k * k + l * l;
      if ((sum == 3 || sum == 4 || sum == 8) && way.lists(h, k, l))
        add(h, k, l, sum == 3 ? 8 : sum == 4 ? 6 : 12, 1);
    }
    for (int order = 0; order < 4; ++order, std::shuffle(rows.begin(), rows.end(), random)) {
      std::string text;
      for (const std::string& row : rows) text += row;
      const double first = way.has_indices ? 4 : 1;
      double reflections = 0;
      for (const PowderLine& line :
           powder_lines(parsed<Table>(text), std::array{first, first + 1, first + 2}))
        reflections += line.multiplicity * line.f2;
      EXPECT_NEAR(reflections, 26, 1e-9) << text;
    }
  }
}

TEST_F(ReflectionList, ColumnsComeFromTheHeaderOrElseTheFormat) {
  const std::vector<double> format = {1, 0, 0, 0, 0, 2, 0, 9};
  const auto lines = powder_lines(
      parsed<Table>("# column_F 3\n# column_strain 4\n6 0.5 3 100\n8 0.25 -2 0\n1 0 1 0\n"), format);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_DOUBLE_EQ(lines[0].q, std::numbers::pi);
  EXPECT_EQ(lines[0].multiplicity, 8);
  EXPECT_EQ(lines[0].f2, 4);
  EXPECT_DOUBLE_EQ(lines[1].strain, 1e-4);
}

TEST_F(ReflectionList, LinesThatHappenToCoincideKeepTheirMultiplicity) {
  const auto lines =
      powder_lines(parsed<Table>("2 3 1\n2 3 1\n2 2.5 1\n4 2 1\n"), std::vector<double>{1, 2, 3});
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
  EXPECT_THAT(input_error_of([&] { powder_lines(parsed<Table>("# column_j 1\n8 2 1\n")); }),
              HasSubstr("'# column_d N'"));
  EXPECT_THAT(input_error_of([&] { read_lattice_reflections(parsed<Table>("1 1 1 5\n")); }),
              HasSubstr("column_F2 is 7"));
}

}  // namespace psim::test
