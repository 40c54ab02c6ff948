#include "lib/data/hierarchy.hpp"

#include <algorithm>
#include <numeric>

namespace psim {
namespace {

constexpr Bounds kNoBounds{{kernel::kForever, kernel::kForever, kernel::kForever},
                           {-kernel::kForever, -kernel::kForever, -kernel::kForever}};

void include(Bounds& box, const Vector& point) {
  box.low = {std::min(box.low.x, point.x), std::min(box.low.y, point.y), std::min(box.low.z, point.z)};
  box.high = {std::max(box.high.x, point.x), std::max(box.high.y, point.y), std::max(box.high.z, point.z)};
}

}  // namespace

Bounds bounds_of(const std::vector<Vector>& points) {
  Bounds box = kNoBounds;
  for (const Vector& point : points) include(box, point);
  return box;
}

Hierarchy::Hierarchy(const std::vector<Bounds>& items, double margin, int most_in_leaf)
    : order(items.size()) {
  std::iota(order.begin(), order.end(), 0);
  const auto count = static_cast<int>(items.size());
  add(items, 0, count, {margin, margin, margin}, most_in_leaf);
  first_items.push_back(count);
}

// Halves the items along their longest side, until few are left.
void Hierarchy::add(const std::vector<Bounds>& items, int first, int end, const Vector& margin,
                    int most_in_leaf) {
  const auto centre = [&](int item) { return (items[item].low + items[item].high) * 0.5; };
  Bounds box = kNoBounds, centres = kNoBounds;
  for (int i = first; i < end; ++i) {
    include(box, items[order[i]].low);
    include(box, items[order[i]].high);
    include(centres, centre(order[i]));
  }
  const std::size_t index = boxes.size();
  boxes.push_back({box.low - margin, box.high + margin});
  skips.push_back(0);
  first_items.push_back(first);
  if (end - first > most_in_leaf) {
    const Vector side = centres.high - centres.low;
    const auto axis = side.x >= std::max(side.y, side.z) ? &Vector::x
                      : side.y >= side.z                 ? &Vector::y
                                                         : &Vector::z;
    const int middle = (first + end) / 2;
    std::nth_element(order.begin() + first, order.begin() + middle, order.begin() + end,
                     [&](int a, int b) { return centre(a).*axis < centre(b).*axis; });
    add(items, first, middle, margin, most_in_leaf);
    add(items, middle, end, margin, most_in_leaf);
  }
  skips[index] = static_cast<int>(boxes.size());
}

std::vector<Vector> fitted(std::vector<Vector> vertices, const MeshFit& fit) {
  const Bounds box = bounds_of(vertices);
  const auto asked = [&](double Vector::*axis) {
    const double extent = box.high.*axis - box.low.*axis;
    return extent > 0 ? fit.size.*axis / extent : 0;
  };
  const Vector own{asked(&Vector::x), asked(&Vector::y), asked(&Vector::z)};
  const double last = own.z > 0 ? own.z : own.y > 0 ? own.y : own.x > 0 ? own.x : 1;
  const Vector scale{own.x > 0 ? own.x : last, own.y > 0 ? own.y : last, last};
  const Vector centre = fit.centred ? (box.low + box.high) * 0.5 : Vector{};
  for (Vector& vertex : vertices) {
    const Vector offset = vertex - centre;
    vertex = {offset.x * scale.x, offset.y * scale.y, offset.z * scale.z};
  }
  return vertices;
}

kernel::Mesh<double> make_mesh(Pools& pools, const Polygons& polygons, const MeshFit& fit) {
  const std::vector<Vector> vertices = fitted(polygons.vertices, fit);
  std::vector<Bounds> facets;
  for (const auto& [corners, polygon] : polygons.triangles)
    facets.push_back(bounds_of({vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}));

  // Boxes are wider by far more than single precision rounds, so that they hide no crossing.
  constexpr double kMargin = 1e-5;
  const Bounds box = bounds_of(vertices);
  const double margin = kMargin * std::max(length(box.low), length(box.high));
  constexpr int kMostInLeaf = 4;
  const Hierarchy tree(facets, margin, kMostInLeaf);
  std::vector<kernel::Triangle<double>> triangles;
  std::vector<int> numbers;
  for (const int facet : tree.order) {
    const auto& [corners, polygon] = polygons.triangles[facet];
    triangles.push_back({vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]});
    numbers.push_back(polygon);
  }
  return {pools.add(tree.boxes),
          pools.add(tree.skips),
          pools.add(tree.first_items),
          pools.add(triangles),
          pools.add(numbers),
          (box.low + box.high) * 0.5,
          (box.high - box.low) * 0.5 + Vector{margin, margin, margin}};
}

}  // namespace psim
