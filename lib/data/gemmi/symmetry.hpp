#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/placement.hpp"

namespace psim {

// An operation acts on fractional coordinates.
struct SymmetryOperation {
  std::array<Vector, 3> rows;
  Vector shift;

  Vector turn(const Vector& point) const {
    return {dot(rows[0], point), dot(rows[1], point), dot(rows[2], point)};
  }
  Vector of(const Vector& point) const { return turn(point) + shift; }
};

// A space group lists all its operations, including those of the centring.
using SpaceGroup = std::vector<SymmetryOperation>;

// Reads a text such as "-x, y+1/2, z" or "x+0.5,y,z".
std::optional<SymmetryOperation> parse_symmetry_operation(const std::string& text);

// Returns an empty group if the text is no Hall symbol.
SpaceGroup space_group_of_hall_symbol(const std::string& symbol);

// Returns the settings that a Hermann-Mauguin symbol or a number can mean: none, one, or the two choices of
// origin. The cell's angles, in degrees, choose between hexagonal and rhombohedral axes.
std::vector<SpaceGroup> space_groups_named(const std::string& name, const std::array<double, 3>& angles);

}  // namespace psim
