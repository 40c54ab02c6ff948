#include "lib/results/mcpl/sorted_rows.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

TEST(SortedRows, BringsEachRaysRowsTogetherFromManyRuns) {
  const TemporaryFolder folder;
  mcpl::SortedRows rows(folder.path("a"), 2, 3000);
  std::vector<std::array<kernel::I64, 3>> expected;  // Each has the seed, the ray and the row's second cell.
  for (kernel::I64 i = 0; i < 5000; ++i) {
    expected.push_back({i % 2, i * 7919 % 601 - 1, i});
    const kernel::Cell row[] = {{.integer = expected.back()[1]}, {.integer = i}};
    rows.add(i % 2, row);
  }
  std::sort(expected.begin(), expected.end());
  for (int pass = 0; pass < 2; ++pass) {
    std::size_t i = 0;
    rows.for_each([&](const kernel::Cell* row, bool follows) {
      const kernel::I64 ray = expected.at(i)[1];
      ASSERT_EQ(row[1].integer, expected[i][2]);
      ASSERT_EQ(follows, i > 0 && ray == expected[i - 1][1] && ray != mcpl::SortedRows::kUnknownRay);
      ++i;
    });
    EXPECT_EQ(i, expected.size());
  }
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
}  // namespace psim::test
