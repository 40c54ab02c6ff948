#include "lib/data/triangulate.hpp"

#include <algorithm>

namespace psim {

// Clips one ear after another: a convex corner whose triangle holds no other corner.
std::vector<std::array<int, 3>> triangulate(std::vector<int> corners, const std::vector<Vector>& vertices) {
  Vector normal{};
  for (std::size_t i = 2; i < corners.size(); ++i) {
    const Vector& first = vertices[corners[0]];
    normal = normal + cross(vertices[corners[i - 1]] - first, vertices[corners[i]] - first);
  }
  const auto turn = [&](int a, int b, int c) {
    return dot(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]), normal);
  };
  const auto around = [&](std::size_t i) {
    return std::array{corners[(i + corners.size() - 1) % corners.size()], corners[i],
                      corners[(i + 1) % corners.size()]};
  };
  const auto is_ear = [&](const std::array<int, 3>& ear) {
    const auto is_inside = [&](int other) {
      return std::ranges::find(ear, other) == ear.end() && turn(ear[0], ear[1], other) >= 0 &&
             turn(ear[1], ear[2], other) >= 0 && turn(ear[2], ear[0], other) >= 0;
    };
    return turn(ear[0], ear[1], ear[2]) > 0 && std::ranges::none_of(corners, is_inside);
  };
  std::vector<std::array<int, 3>> triangles;
  while (corners.size() >= 3) {
    // A polygon without an ear has no area, or crosses itself. Any corner then keeps the surface closed.
    std::size_t tip = 0;
    while (tip + 1 < corners.size() && !is_ear(around(tip))) ++tip;
    triangles.push_back(around(tip));
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(tip));
  }
  return triangles;
}

}  // namespace psim
