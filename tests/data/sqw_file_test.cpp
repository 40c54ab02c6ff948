#include "lib/data/sqw_file.hpp"

#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

using SqwFiles = WithDataFolder;

TEST_F(SqwFiles, HaveRisingAxesHoweverTheyWereSaved) {
  for (const char* text :
       {"# Temperature 4\n1 2\n# w\n0 0.5 1\n# S\n1 2 3\n4 5 6\n# end\n",
        "\xEF\xBB\xBF# Temperature 4\r\n2\r\n1\r\nenergies\r\n0\t0.5\t1\r\n# S\r\n4 5 6\r\n1 2 3",
        "# Temperature 4\n1 2\n# w\n1 0.5 0\n# S\n3 2 1\n6 5 4\n",
        "# Temperature 4\n2 1\n# w\n1 0.5 0\n# S\n6 5 4\n3 2 1\n"}) {
    const auto& file = parsed<SqwFile>(text);
    EXPECT_EQ(file.q, std::vector<double>({1, 2}));
    EXPECT_EQ(file.energy, std::vector<double>({0, 0.5, 1}));
    EXPECT_EQ(file.table.values, std::vector<double>({1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(file.table.header.number("Temperature"), 4);
  }
}

TEST_F(SqwFiles, AListMayHaveCommentsAmongItsRows) {
  const auto& file = parsed<SqwFile>("# column_q 1\n1 2\n# a peak\n2 5\n# the tail\n3 1\n");
  EXPECT_FALSE(file.is_matrix());
  EXPECT_EQ(file.table.rows(), 3);
}

TEST_F(SqwFiles, FaultsAreNamedWithTheirLines) {
  const std::map<std::string, std::string> faults = {
      {"1 2\n# w\n0 1 2\n", ":3: the file has 2 blocks"},
      {"1 2\n# w\n0 1 2\n# S\n1 2\n3 4\n5 6\n", ":5: the matrix has 3 rows of 2"},
      {"1 2\n# w\n0 2 2\n# S\n1 2 3\n4 5 6\n", ":3: the energy axis has 2 after 2"},
      {"1 2\n# w\n0\n# S\n1\n4\n", ":3: the energy axis must be"},
      {"-1 2\n# w\n0 1\n# S\n1 2\n4 5\n", ":1: q is negative"}};
  for (const auto& [text, words] : faults)
    EXPECT_NE(complaint<SqwFile>(text).find(words), std::string::npos) << complaint<SqwFile>(text);
}

}  // namespace
}  // namespace psim::test
