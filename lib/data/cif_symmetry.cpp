#include "lib/data/cif_symmetry.hpp"

#include <fmt/core.h>

#include <cmath>

namespace psim {
namespace {

constexpr const char* kListTheOperations = "list the operations in _space_group_symop_operation_xyz.";

SpaceGroup listed_operations(const StructureBlock& block) {
  SpaceGroup group;
  for (const char* tag : {"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"}) {
    for (std::size_t row = 0; row < block.rows(tag); ++row) {
      const CifValue* text = block.find(tag, row);
      if (text == nullptr) continue;
      const std::optional<SymmetryOperation> operation = parse_symmetry_operation(text->text);
      if (!operation) block.refuse(*text, "is no symmetry operation. Write it like '-x, y+1/2, z'.");
      group.push_back(*operation);
    }
    if (!group.empty()) break;
  }
  return group;
}

// Returns whether every operation keeps the lengths of the cell's edges and face diagonals, to 1 %.
bool suits_cell(const SpaceGroup& group, const std::array<double, 3>& lengths,
                const std::array<double, 3>& angles) {
  const auto squared_length = [&](const Vector& fractions) {
    const Vector v{fractions.x * lengths[0], fractions.y * lengths[1], fractions.z * lengths[2]};
    const auto cosine = [&](int i) { return std::cos(angles.at(i) * kernel::kDegree); };
    return dot(v, v) + 2 * (v.y * v.z * cosine(0) + v.x * v.z * cosine(1) + v.x * v.y * cosine(2));
  };
  for (const Vector& v : {Vector{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}) {
    for (const SymmetryOperation& operation : group) {
      if (std::abs(squared_length(operation.turn(v)) - squared_length(v)) > 0.02 * squared_length(v))
        return false;
    }
  }
  return true;
}

}  // namespace

std::vector<SpaceGroup> possible_space_groups(const StructureBlock& block,
                                              const std::array<double, 3>& lengths,
                                              const std::array<double, 3>& angles) {
  const CifValue* name = block.find_any({"_space_group_name_h-m_alt", "_symmetry_space_group_name_h-m",
                                         "_space_group_name_h-m_full", "_space_group_name_h-m_ref",
                                         "_space_group_it_number", "_symmetry_int_tables_number"});
  std::vector<SpaceGroup> groups;
  if (name != nullptr) groups = space_groups_named(name->text, angles);
  if (SpaceGroup listed = listed_operations(block); !listed.empty()) {
    // A primitive cell has fewer operations than its group's conventional one, and other angles.
    if (!groups.empty() && listed.size() < groups[0].size() && suits_cell(groups[0], lengths, angles)) {
      block.refuse(*name, fmt::format("has {} symmetry operations, but the file lists {}. List all of them "
                                      "or none; or, if the file has every atom of the cell, name 'P 1'.",
                                      groups[0].size(), listed.size()));
    }
    return {std::move(listed)};
  }
  if (const CifValue* hall = block.find_any({"_space_group_name_hall", "_symmetry_space_group_name_hall"})) {
    name = hall;
    groups = {space_group_of_hall_symbol(hall->text)};
  }
  if (name == nullptr) {
    block.refuse(fmt::format("it has no symmetry. Name the space group in _space_group_name_H-M_alt, or {}",
                             kListTheOperations));
  }
  if (groups.empty() || groups[0].empty())
    block.refuse(*name, fmt::format("is no space group. Correct it, or {}", kListTheOperations));
  if (!suits_cell(groups[0], lengths, angles)) {
    block.refuse(*name, fmt::format("does not suit the cell's lengths and angles. Give the full symbol of "
                                    "this setting, or {}",
                                    kListTheOperations));
  }
  const CifValue* origin = block.find("_space_group_it_coordinate_system_code");
  if (groups.size() == 2 && origin != nullptr && (origin->text == "1" || origin->text == "2"))
    return {groups[origin->text == "1" ? 0 : 1]};
  return groups;
}

}  // namespace psim
