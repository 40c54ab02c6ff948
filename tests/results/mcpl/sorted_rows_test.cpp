#include "lib/results/mcpl/sorted_rows.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

using SortedRow = std::array<kernel::I64, 3>;  // These are the seed, the ray and the row's second cell.

// Sorts the rows in parts of about 200.
void expect_sorted(std::vector<SortedRow> expected) {
  const TemporaryFolder folder;
  EventSpool events(folder.path("a"));
  for (std::size_t first = 0; first < expected.size(); first += 50) {
    std::vector<kernel::Cell> cells;
    for (const SortedRow& row : std::span(expected).subspan(first, 50))
      cells.insert(cells.end(), {{.integer = row[1]}, {.integer = row[2]}});
    events.set_origin({0, static_cast<std::uint64_t>(expected[first][0])});
    events.append(0, cells);
  }
  std::sort(expected.begin(), expected.end());
  const mcpl::SortedRows rows(events, 0, 0, 2, 200);
  EXPECT_EQ(rows.knows_rays(), expected[0][1] != mcpl::SortedRows::kUnknownRay);
  std::size_t i = 0;
  for (std::size_t part = 0; part < rows.parts(); ++part) {
    const std::size_t first = i;
    rows.for_each(part, [&](const kernel::Cell* row, bool follows) {
      const kernel::I64 ray = expected.at(i)[1];
      EXPECT_EQ(row[0].integer, ray);
      EXPECT_EQ(row[1].integer, expected[i][2]);
      EXPECT_EQ(follows, i > 0 && ray == expected[i - 1][1] && ray != mcpl::SortedRows::kUnknownRay);
      ++i;
    });
    EXPECT_LT(i - first, 600);
  }
  EXPECT_EQ(i, expected.size());
}

TEST(SortedRows, BringsEachRaysRowsTogetherFromManyBlocks) {
  std::vector<SortedRow> rows(5000);
  for (kernel::I64 i = 0; i < std::ssize(rows); ++i) rows[i] = {i / 50 % 2, i * 7919 % 601 - 1, i};
  expect_sorted(rows);
}

TEST(SortedRows, DividesTheEqualRowsOfOneRayAmongParts) {
  expect_sorted(std::vector(2000, SortedRow{1, 7, 3}));
}

TEST(SortedRows, TakesAnEmptyList) {
  const EventSpool events("unused");
  const mcpl::SortedRows rows(events, 0, 0, 2);
  ASSERT_EQ(rows.parts(), 1);
  rows.for_each(0, [](const kernel::Cell* /*row*/, bool /*follows*/) { ADD_FAILURE(); });
}

}  // namespace
}  // namespace psim::test
