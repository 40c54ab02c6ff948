#include "lib/components/diffraction/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lib/data/equivalents.hpp"

namespace psim {
namespace {

using IndexMap = std::array<MillerIndices, 3>;  // A map holds the images of (1 0 0), (0 1 0) and (0 0 1).
using LaueGroup = std::set<IndexMap>;

constexpr IndexMap kIndexInversion{{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

MillerIndices image_under(const IndexMap& map, const MillerIndices& hkl) {
  MillerIndices image{};
  for (std::size_t i = 0; i < 3; ++i)
    image.at(i) = map[0].at(i) * hkl[0] + map[1].at(i) * hkl[1] + map[2].at(i) * hkl[2];
  return image;
}

// Returns the proper rotations that take the lattice into itself, to 1 % of its lengths.
std::vector<IndexMap> lattice_rotations(const CellVectors& reciprocal) {
  std::vector<MillerIndices> steps;
  for (const double h : {-1, 0, 1}) {
    for (const double k : {-1, 0, 1}) {
      for (const double l : {-1, 0, 1}) steps.push_back({h, k, l});
    }
  }
  const auto is_rotation = [&](const IndexMap& map) {
    CellVectors turned;
    for (std::size_t i = 0; i < 3; ++i) {
      turned.at(i) =
          reciprocal[0] * map.at(i)[0] + reciprocal[1] * map.at(i)[1] + reciprocal[2] * map.at(i)[2];
      for (std::size_t j = 0; j <= i; ++j) {
        const Vector &a = reciprocal.at(i), &b = reciprocal.at(j);
        if (std::abs(dot(turned.at(i), turned.at(j)) - dot(a, b)) > 0.02 * length(a) * length(b))
          return false;
      }
    }
    return dot(turned[0], cross(turned[1], turned[2])) *
               dot(reciprocal[0], cross(reciprocal[1], reciprocal[2])) >
           0;
  };
  std::vector<IndexMap> rotations;
  for (const MillerIndices& a : steps) {
    for (const MillerIndices& b : steps) {
      for (const MillerIndices& c : steps) {
        if (is_rotation({a, b, c})) rotations.push_back({a, b, c});
      }
    }
  }
  return rotations;
}

// Every Laue group follows from two rotations and the inversion.
std::set<LaueGroup> laue_groups_of(const CellVectors& reciprocal) {
  constexpr std::size_t kLargest = 48;
  const std::vector<IndexMap> rotations = lattice_rotations(reciprocal);
  std::set<LaueGroup> groups;
  for (auto first = rotations.begin(); first != rotations.end(); ++first) {
    for (auto second = first; second != rotations.end(); ++second) {
      LaueGroup group{kIndexInversion};
      for (std::vector<IndexMap> fresh{kIndexInversion}; !fresh.empty() && group.size() <= kLargest;) {
        const auto [a, b, c] = fresh.back();
        fresh.pop_back();
        for (const IndexMap& factor : {*first, *second, kIndexInversion}) {
          const IndexMap product{image_under(factor, a), image_under(factor, b), image_under(factor, c)};
          if (group.insert(product).second) fresh.push_back(product);
        }
      }
      if (group.size() <= kLargest) groups.insert(group);
    }
  }
  return groups;
}

using StrengthsByIndices = std::map<MillerIndices, double>;

// Returns nothing if a family has another size than its row states.
std::optional<StrengthsByIndices> families_under(const LaueGroup& group,
                                                 const std::vector<LatticeReflection>& rows) {
  StrengthsByIndices all;
  for (const LatticeReflection& row : rows) {
    std::set<MillerIndices> family;
    for (const IndexMap& map : group) family.insert(image_under(map, {row.h, row.k, row.l}));
    if (static_cast<double>(family.size()) != row.multiplicity) return std::nullopt;
    for (const MillerIndices& member : family) all.emplace(member, row.f2);
  }
  return all;
}

std::optional<StrengthsByIndices> whole_families(const std::vector<LatticeReflection>& rows,
                                                 const CellVectors& reciprocal) {
  std::optional<StrengthsByIndices> agreed;
  for (const LaueGroup& group : laue_groups_of(reciprocal)) {
    std::optional<StrengthsByIndices> families = families_under(group, rows);
    if (!families) continue;
    if (agreed && *agreed != *families) return std::nullopt;
    agreed = std::move(families);
  }
  return agreed;
}

}  // namespace

double wavenumber_of(const LatticeReflection& reflection, const CellVectors& reciprocal) {
  return length(reciprocal[0] * reflection.h + reciprocal[1] * reflection.k + reciprocal[2] * reflection.l);
}

std::optional<std::vector<LatticeReflection>> with_all_reflections(std::vector<LatticeReflection> rows,
                                                                   const CellVectors& reciprocal) {
  std::vector<ListedFamily> listed;
  std::vector<MillerIndices> indices;
  for (const LatticeReflection& row : rows) {
    listed.push_back(
        {row.spacing > 0 ? 2 * kernel::kPi / row.spacing : wavenumber_of(row, reciprocal), row.multiplicity});
    indices.push_back({row.h, row.k, row.l});
  }
  const std::vector<double> counts = reflections_per_row(listed, indices);
  std::vector<LatticeReflection> whole_lines;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const LatticeReflection row = rows[i];
    if (row.f2 == 0) continue;
    if (counts[i] == 2) rows.push_back({-row.h, -row.k, -row.l, row.f2});
    if (counts[i] > 2) whole_lines.push_back(row);
  }
  if (whole_lines.empty()) return rows;
  std::optional<StrengthsByIndices> added = whole_families(whole_lines, reciprocal);
  if (!added) return std::nullopt;
  for (const LatticeReflection& row : rows) added->erase({row.h, row.k, row.l});
  for (const auto& [hkl, f2] : *added) rows.push_back({hkl[0], hkl[1], hkl[2], f2});
  return rows;
}

}  // namespace psim
