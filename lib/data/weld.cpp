#include "lib/data/weld.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace psim {
namespace {

// This is a share of the largest coordinate. Files have some seven digits.
constexpr double kSeamWidth = 1e-6;

std::vector<int> indices_of_vertices(const Polygons& mesh) {
  std::vector<int> indices(mesh.vertices.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Each vertex gives way to its twin. Those that are their own twins stay, in their order.
void merge_vertices(Polygons& mesh, const std::vector<int>& twins) {
  std::vector<Vector> kept;
  std::vector<int> new_index(twins.size());
  for (int i = 0; i < std::ssize(twins); ++i) {
    new_index[i] = static_cast<int>(kept.size());
    if (twins[i] == i) kept.push_back(mesh.vertices[i]);
  }
  for (Polygons::Triangle& triangle : mesh.triangles) {
    for (int& corner : triangle.corners) corner = new_index[twins[corner]];
  }
  mesh.vertices = std::move(kept);
}

std::vector<int> twins_at_one_place(const Polygons& mesh) {
  const auto place = [&](int i) {
    return std::tie(mesh.vertices[i].x, mesh.vertices[i].y, mesh.vertices[i].z);
  };
  std::vector<int> order = indices_of_vertices(mesh), twins = order;
  std::ranges::stable_sort(order, {}, place);
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (place(order[i]) == place(order[i - 1])) twins[order[i]] = twins[order[i - 1]];
  }
  return twins;
}

std::vector<int> twins_across_seams(const Polygons& mesh) {
  // The ends are sorted along an oblique unit vector, so that few of them are level with each other.
  constexpr Vector kOblique{0.4242640687, 0.5477225575, 0.7211102551};
  std::vector<std::pair<double, int>> ends;
  for (const MeshEdge& edge : open_edges(mesh)) {
    for (const int end : edge.ends) ends.emplace_back(dot(mesh.vertices[end], kOblique), end);
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  double width = 0;
  for (const Vector& at : mesh.vertices)
    width = std::max(width, kSeamWidth * std::max({std::abs(at.x), std::abs(at.y), std::abs(at.z)}));
  std::vector<int> twins = indices_of_vertices(mesh);
  std::vector<std::pair<double, int>> kept;
  for (const auto& [height, end] : ends) {
    for (auto other = kept.rbegin(); other != kept.rend() && height - other->first <= width; ++other) {
      if (length(mesh.vertices[end] - mesh.vertices[other->second]) <= width) twins[end] = other->second;
    }
    if (twins[end] == end) kept.emplace_back(height, end);
  }
  return twins;
}

}  // namespace

std::vector<MeshEdge> open_edges(const Polygons& mesh) {
  std::vector<MeshEdge> edges, open;
  for (const auto& [corners, polygon] : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(corners[i], corners[(i + 1) % 3]);
      if (low != high) edges.push_back({{low, high}, polygon});
    }
  }
  std::ranges::stable_sort(edges, {},
                           [](const MeshEdge& edge) { return std::pair(edge.ends[0], edge.ends[1]); });
  for (const MeshEdge& edge : edges) {
    if (!open.empty() && open.back().ends == edge.ends) {
      open.pop_back();
    } else {
      open.push_back(edge);
    }
  }
  return open;
}

void weld(Polygons& mesh) {
  merge_vertices(mesh, twins_at_one_place(mesh));
  merge_vertices(mesh, twins_across_seams(mesh));
}

}  // namespace psim
