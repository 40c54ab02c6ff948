#include "lib/data/equivalents.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "lib/base/placement.hpp"

namespace psim {
namespace {

using RowNumbers = std::span<const std::size_t>;

std::vector<bool> have_friedel_mates(std::span<const MillerIndices> indices) {
  std::vector<MillerIndices> sorted(indices.begin(), indices.end());
  std::ranges::sort(sorted);
  std::vector<bool> mated;
  mated.reserve(indices.size());
  for (const auto& [h, k, l] : indices)
    mated.push_back(std::ranges::binary_search(sorted, MillerIndices{-h, -k, -l}));
  return mated;
}

// A few reflections that were picked for a monochromator or a scattering plane span fewer dimensions.
bool span_three_dimensions(std::span<const MillerIndices> indices) {
  Vector first{}, normal{};
  for (const auto& [h, k, l] : indices) {
    const Vector next{h, k, l};
    if (std::abs(dot(normal, next)) > 1e-6) return true;
    if (length(first) == 0) first = next;
    if (length(normal) < 1e-6) normal = cross(first, next);
  }
  return false;
}

// Visits each set of rows that share a multiplicity of 2 or more, and a q to within a relative tolerance.
template <class Visit>
void for_each_shell(std::span<const ListedFamily> rows, double tolerance, const Visit& visit) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t row) { return rows[row].multiplicity < 2; });
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return std::tie(rows[a].multiplicity, rows[a].q) < std::tie(rows[b].multiplicity, rows[b].q);
  });
  const auto differ = [&](std::size_t a, std::size_t b) {
    return rows[a].multiplicity != rows[b].multiplicity || rows[b].q > rows[a].q * (1 + tolerance);
  };
  for (auto first = order.begin(); first != order.end();) {
    auto end = std::adjacent_find(first, order.end(), differ);
    if (end != order.end()) ++end;
    visit(RowNumbers(first, end), rows[*first].multiplicity);
    first = end;
  }
}

// Returns whether most rows without a mate make whole families, if each stands for `count` reflections. In a
// powder's list, few rows share their d-spacing with just so many others.
bool make_whole_families(std::span<const ListedFamily> rows, const std::vector<bool>& mated, double count) {
  double unpaired = 0, in_whole_families = 0;
  for_each_shell(rows, 1e-5, [&](RowNumbers shell, double multiplicity) {
    if (multiplicity <= count) return;
    const auto paired = std::ranges::count_if(shell, [&](std::size_t row) { return mated[row]; });
    const auto single = static_cast<double>(std::ssize(shell) - paired);
    unpaired += single;
    if (std::fmod(static_cast<double>(paired) + count * single, multiplicity) == 0)
      in_whole_families += single;
  });
  return in_whole_families > 0.75 * unpaired;
}

}  // namespace

std::vector<double> reflections_per_row(std::span<const ListedFamily> rows,
                                        std::span<const MillerIndices> indices) {
  const std::vector<bool> mated =
      indices.empty() ? std::vector<bool>(rows.size()) : have_friedel_mates(indices);
  const bool lists_all = indices.empty() && make_whole_families(rows, mated, 1);
  const bool lists_pairs = make_whole_families(rows, mated, 2);
  const bool is_half_of_space =
      2 * std::ranges::count(mated, true) < std::ssize(rows) && span_three_dimensions(indices);
  std::vector<double> counts;
  counts.reserve(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double stated = rows[row].multiplicity;
    if (stated < 2) {
      counts.push_back(stated == 1 && is_half_of_space && !mated[row] ? 2 : stated);
    } else if (mated[row] || lists_all) {
      counts.push_back(1);
    } else {
      counts.push_back(lists_pairs ? 2 : stated);
    }
  }
  return counts;
}

void complete_families(std::span<const ListedFamily> rows, std::vector<double>& counts) {
  // The tolerance is wide, so that rounding cannot divide a family and have each part completed.
  for_each_shell(rows, 2e-3, [&](RowNumbers shell, double multiplicity) {
    double sum = 0;
    for (const std::size_t row : shell) sum += counts[row];
    for (const std::size_t row : shell) counts[row] *= std::max(multiplicity / sum, 1.0);
  });
}

}  // namespace psim
