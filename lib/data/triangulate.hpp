#pragma once

#include <array>
#include <vector>

#include "lib/base/placement.hpp"

namespace psim {

// Cuts a polygon, convex or not, into triangles with the same corners, which are indices of `vertices`.
std::vector<std::array<int, 3>> triangulate(std::vector<int> corners, const std::vector<Vector>& vertices);

}  // namespace psim
