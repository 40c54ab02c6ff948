#include "lib/components/diffraction/lattice.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "lib/components/diffraction/listed_search.hpp"

namespace psim::test {

class LatticeSearch : public ::testing::Test {
 protected:
  static constexpr double kMosaic = 1e-3, kStretch = 3e-4;

  // Enters all reflections up to 4 /angstrom of a left-handed triclinic cell of this size.
  void file(double size, const std::vector<LatticeReflection>& more = {}) {
    const CellVectors cell{Vector{0.2, 1, 0.1} * size, Vector{1.4, 0, 0.3} * size,
                           Vector{-0.2, 0.1, 0.8} * size};
    const CellVectors reciprocal = reciprocal_of(cell);
    std::vector<LatticeReflection> list = more;
    const int reach = static_cast<int>(size);
    for (int h = -reach; h <= reach; ++h) {
      for (int k = -reach; k <= reach; ++k) {
        for (int l = -reach; l <= reach; ++l) {
          const double tau = length(reciprocal[0] * h + reciprocal[1] * k + reciprocal[2] * l);
          if (tau > 0 && tau < 4) list.push_back({1.0 * h, 1.0 * k, 1.0 * l, std::fmod(tau * 1000, 2) - 0.2});
        }
      }
    }
    lattice = index_lattice(pools, reciprocal, list, 1,
                            {kStretch, {{{kMosaic, 0, 0}, {0, kMosaic, 0}, {0, 0, kMosaic}}}, kMosaic})
                  .lattice;
    context.numbers = pools.numbers<double>().data();
    context.integers = pools.integers().data();
  }

  Vector any_wavevector() {
    const auto uniform = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
    return Vector{uniform(), uniform(), uniform()} * 1.6;
  }

  // Sums over every point, without a cut in the tails.
  double scanned(const Vector& k) const {
    double sum = 0;
    for (int i = 0; i < lattice.points.size; ++i) {
      const auto& [tau, strength] = lattice.points.in(context)[i];
      if (length(tau) > 2 * length(k) / (1 - 5 * kStretch)) continue;
      const double along = dot(tau, normalized(k - tau));
      const double sigma =
          std::hypot(kStretch * along, kMosaic * std::sqrt(std::max(dot(tau, tau) - along * along, 0.0)));
      sum += strength / (dot(k, k) * sigma) *
             std::exp(-0.5 * kernel::square((length(k - tau) - length(k)) / sigma));
    }
    return sum;
  }

  void expect_to_find_all() {
    double sum = 0, missed = 0;
    for (int ray = 0; ray < 100; ++ray) {
      const Vector k = any_wavevector();
      kernel::RepeatedSearch<double> repeated;
      ListedSearch<double> listed;
      const double found = repeated.cross_section(lattice, k, 0, context);
      ASSERT_DOUBLE_EQ(listed.cross_section(lattice, k, 0, context), found);
      sum += found;
      missed += std::abs(scanned(k) - found);
      for (double share = 0.05; share < 1 && found > 0; share += 0.3) {
        ASSERT_EQ(repeated.pick(lattice, k, share * found, context),
                  listed.pick(lattice, k, share * found, context));
      }
    }
    EXPECT_LT(missed, 2e-6 * sum);
  }

  Pools pools;
  kernel::ReciprocalLattice<double> lattice{};
  kernel::Surroundings<double> context{};
  std::mt19937 random{7};
};

TEST_F(LatticeSearch, FindsWhatAScanFinds) {
  file(14);
  expect_to_find_all();
}

TEST_F(LatticeSearch, FindsSatellitesAndRepeatedRows) {
  std::vector<LatticeReflection> satellites(400);
  for (int i = 0; i < 400; ++i) satellites[i] = {i % 7 - 3.3, i % 5 - 1.5, i % 3 - 0.9, 50};
  file(8, satellites);
  expect_to_find_all();
}

TEST_F(LatticeSearch, ASparseListTakesLittleRoom) {
  file(10, {{3000, -2000, 4000, 1}});
  EXPECT_LT(lattice.cells.starts.size, 100 * lattice.points.size);
  expect_to_find_all();
}

TEST_F(LatticeSearch, LooksAtFewOfManyPoints) {
  file(34);
  int visits = 0;
  for (int ray = 0; ray < 100; ++ray) {
    const Vector k = any_wavevector();
    lattice.cells.near_sphere(k, length(k), 5 * kMosaic * length(k), context,
                              [&](int /*point*/) { return ++visits > 0; });
  }
  EXPECT_GT(lattice.points.size, 40000);
  EXPECT_LT(visits / 100, lattice.points.size / 200);
}

}  // namespace psim::test
