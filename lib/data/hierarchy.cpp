#include "lib/data/hierarchy.hpp"

#include <algorithm>
#include <span>

namespace psim {
namespace {

using Bounds = kernel::Bounds<double>;

constexpr Bounds kNoBounds{{kernel::kForever, kernel::kForever, kernel::kForever},
                           {-kernel::kForever, -kernel::kForever, -kernel::kForever}};

void include(Bounds& box, const Vector& point) {
  box.low = {std::min(box.low.x, point.x), std::min(box.low.y, point.y), std::min(box.low.z, point.z)};
  box.high = {std::max(box.high.x, point.x), std::max(box.high.y, point.y), std::max(box.high.z, point.z)};
}

Bounds bounds_of(const std::vector<Vector>& points) {
  Bounds box = kNoBounds;
  for (const Vector& point : points) include(box, point);
  return box;
}

struct Facet {
  kernel::Triangle<double> corners;
  int polygon;

  Vector centre() const { return (corners.a + corners.b + corners.c) * (1.0 / 3); }
};

// A Hierarchy builds the arrays of kernel::Mesh.
struct Hierarchy {
  // Halves the facets along their longest side, until few are left.
  void add(std::span<Facet> facets) {
    constexpr std::size_t kMostInLeaf = 4;
    Bounds box = kNoBounds, centres = kNoBounds;
    for (const Facet& facet : facets) {
      for (const Vector& corner : {facet.corners.a, facet.corners.b, facet.corners.c}) include(box, corner);
      include(centres, facet.centre());
    }
    const std::size_t index = boxes.size();
    boxes.push_back({box.low - margin, box.high + margin});
    skips.push_back(0);
    first_triangles.push_back(static_cast<int>(triangles.size()));
    if (facets.size() <= kMostInLeaf) {
      for (const Facet& facet : facets) {
        triangles.push_back(facet.corners);
        polygons.push_back(facet.polygon);
      }
    } else {
      const Vector side = centres.high - centres.low;
      const auto axis = side.x >= std::max(side.y, side.z) ? &Vector::x
                        : side.y >= side.z                 ? &Vector::y
                                                           : &Vector::z;
      const auto half = std::ssize(facets) / 2;
      std::nth_element(facets.begin(), facets.begin() + half, facets.end(),
                       [&](const Facet& a, const Facet& b) { return a.centre().*axis < b.centre().*axis; });
      add(facets.first(half));
      add(facets.subspan(half));
    }
    skips[index] = static_cast<int>(boxes.size());
  }

  Vector margin;
  std::vector<Bounds> boxes;
  std::vector<int> skips, first_triangles, polygons;
  std::vector<kernel::Triangle<double>> triangles;
};

}  // namespace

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
  std::vector<Facet> facets;
  for (const auto& [corners, polygon] : polygons.triangles)
    facets.push_back({{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}, polygon});

  // Boxes are wider by far more than single precision rounds, so that they hide no crossing.
  constexpr double kMargin = 1e-5;
  const Bounds box = bounds_of(vertices);
  const double margin = kMargin * std::max(length(box.low), length(box.high));
  Hierarchy tree{{margin, margin, margin}};
  tree.add(facets);
  tree.first_triangles.push_back(static_cast<int>(facets.size()));
  return {pools.add(tree.boxes),
          pools.add(tree.skips),
          pools.add(tree.first_triangles),
          pools.add(tree.triangles),
          pools.add(tree.polygons),
          (box.low + box.high) * 0.5,
          (box.high - box.low) * 0.5 + tree.margin};
}

}  // namespace psim
