#include "lib/data/lookup.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "kernels/core/ray.hpp"
#include "lib/simd/pack.hpp"

namespace psim::test {

class Lookups : public ::testing::Test {
 protected:
  kernel::Surroundings<double> context() const {
    return {.numbers = pools.numbers<double>().data(), .integers = pools.integers().data()};
  }

  double value_of(const std::vector<double>& x, const std::vector<double>& y, double place) {
    const kernel::Curve<double> curve = make_curve(pools, x, y);
    return curve.at(place, context());
  }

  Pools pools;
};

TEST_F(Lookups, PoolsStoreEqualArraysOnce) {
  const auto first = pools.add(std::vector{1.0, 2.0, 0.1});
  const auto vectors = pools.add(std::vector<kernel::Vec3<double>>{{4, 5, 6}, {7, 8, 9}});
  EXPECT_EQ(pools.add(std::vector{1.0, 2.0, 0.1}).offset, first.offset);
  EXPECT_EQ(vectors.size, 2);
  EXPECT_EQ(vectors.in(context())[1].y, 8);
  ASSERT_EQ(pools.numbers<float>().size(), 9);
  EXPECT_EQ(pools.numbers<float>()[2], 0.1F);
  pools.add(std::vector{3, 4});
  const auto integers = pools.add(std::vector{16777217});
  pools.add(std::vector{3, 4});
  EXPECT_EQ(pools.integers().size(), 3);
  EXPECT_EQ(*integers.in(context()), 16777217);
}

TEST_F(Lookups, CurvesTakeRowsInAnyOrderAndSpacing) {
  EXPECT_DOUBLE_EQ(value_of({3, 2, 1}, {30, 20, 10}, 1.5), 15);
  EXPECT_DOUBLE_EQ(value_of({2, 3, 1}, {20, 50, 10}, 2.5), 35);
  EXPECT_DOUBLE_EQ(value_of({0, 1, 10}, {0, 1, 10}, 0.5), 0.5);
  EXPECT_DOUBLE_EQ(value_of({0, 1, 10}, {0, 1, 10}, 5.5), 5.5);
  EXPECT_DOUBLE_EQ(value_of({0, 1, 10}, {0, 7, 1}, 4), 5);
  EXPECT_EQ(make_curve(pools, {0.1, 0.2, 0.3}, {1, 2, 3}).x.places.size, 0);
}

TEST_F(Lookups, CurvesHoldTheirEndsAndMakeSteps) {
  for (const double place : {-1e300, 1.0, std::nan("")}) EXPECT_EQ(value_of({1, 2, 4}, {5, 6, 7}, place), 5);
  for (const double place : {4.0, HUGE_VAL}) EXPECT_EQ(value_of({1, 2, 4}, {5, 6, 7}, place), 7);
  for (const double place : {0, 1, 2}) EXPECT_EQ(value_of({1}, {5}, place), 5);
  for (const double place : {0.5, 1.5}) {
    EXPECT_EQ(value_of({0, 1, 1, 2}, {8, 8, 0, 0}, place), place < 1 ? 8 : 0);
    EXPECT_EQ(value_of({2, 1, 1, 0}, {0, 0, 8, 8}, place), place < 1 ? 8 : 0);
  }
}

TEST_F(Lookups, GridsGiveABilinearFunctionExactlyInEveryLane) {
  const auto function = [](double a, double b) { return 1 + 2 * a - 3 * b + a * b; };
  const std::vector<double> rows = {0, 1, 4}, columns = evenly_spaced(-1, 2, 4);
  std::vector<double> values;
  for (const double row : rows) {
    for (const double column : columns) values.push_back(function(row, column));
  }
  const kernel::Grid<double> grid = make_grid(pools, rows, columns, values);
  const kernel::Grid<double> one_row = make_grid(pools, {0}, {0, 1}, {2, 4});
  cpu::Pack<double> a(0), b(0);
  for (int i = 0; i < cpu::kLanes<double>; ++i) {
    cpu::lane(a, i) = 3.9 - 0.5 * i;
    cpu::lane(b, i) = -0.7 + 0.3 * i;
  }
  const cpu::Pack<double> found = grid.at(a, b, context());
  for (int i = 0; i < cpu::kLanes<double>; ++i)
    EXPECT_NEAR(cpu::lane(found, i), function(cpu::lane(a, i), cpu::lane(b, i)), 1e-13);
  EXPECT_EQ(grid.at(9.0, -9.0, context()), function(4, -1));
  EXPECT_EQ(one_row.at(5.0, 0.25, context()), 2.5);
}

TEST_F(Lookups, SearchesAgreeWithTheStandardLibrary) {
  const std::vector<double> sorted = {1, 2, 2, 2, 3, 5, 5, 8, 9};
  for (int size = 0; size <= std::ssize(sorted); ++size) {
    const double* first = sorted.data();
    for (int whole = 0; whole <= 10; ++whole) {
      const double limit = whole;
      EXPECT_EQ(kernel::count_below(first, size, limit),
                std::lower_bound(first, first + size, limit) - first);
      EXPECT_EQ(kernel::count_up_to(first, size, limit),
                std::upper_bound(first, first + size, limit) - first);
    }
  }
}

TEST_F(Lookups, ChoicesFollowTheirWeights) {
  const kernel::Cumulative<double> choice = make_cumulative(pools, {0, 1, 0, 3, 0, 6});
  const auto counts_among = [&](int count) {
    std::vector<int> counts(6);
    for (int i = 0; i < 100; ++i) ++counts.at(choice.pick(count, (i + 0.5) / 100, context()));
    return counts;
  };
  EXPECT_EQ(counts_among(6), (std::vector{0, 10, 0, 30, 0, 60}));
  EXPECT_EQ(counts_among(5), (std::vector{0, 25, 0, 75, 0, 0}));
  EXPECT_EQ(choice.pick(5, 1.0, context()), 3);
  EXPECT_EQ(choice.sum_of_first(0, context()), 0);
}

}  // namespace psim::test
