// This writes OFF files for tests.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

namespace psim::test {

// Each box runs from its lowest corner to its highest. The faces turn both ways, and are those at the low and
// the high x, then y, then z.
inline std::string boxes_as_off(const std::vector<std::array<double, 6>>& boxes) {
  constexpr int kFaces[6][4] = {{0, 2, 6, 4}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 5, 7, 6}};
  std::string vertices, faces;
  int first = 0;
  for (const auto& box : boxes) {
    for (int i = 0; i < 8; ++i)
      vertices += fmt::format("{} {} {}\n", box[i & 1 ? 3 : 0], box[i & 2 ? 4 : 1], box[i & 4 ? 5 : 2]);
    for (const auto& face : kFaces)
      faces +=
          fmt::format("4 {} {} {} {}\n", first + face[0], first + face[1], first + face[2], first + face[3]);
    first += 8;
  }
  return fmt::format("OFF\n{} {} 0\n{}{}", 8 * boxes.size(), 6 * boxes.size(), vertices, faces);
}

inline std::string unit_cube_as_off() { return boxes_as_off({{0, 0, 0, 1, 1, 1}}); }

}  // namespace psim::test
