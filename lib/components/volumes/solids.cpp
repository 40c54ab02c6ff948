#include "lib/components/volumes/solids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/drawing/outline.hpp"
#include "lib/data/hierarchy.hpp"

namespace psim::volumes {

using Solid = kernel::PlacedSolid<double>;
using kernel::SolidForm;

Solid read_box(const Arguments& arguments) {
  const Vector near{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zdepth")};
  const auto far = [&](std::string_view name, double otherwise) {
    return arguments.number(name) < 0 ? otherwise : arguments.number(name);
  };
  const double width = far("xwidth2", near.x), height = far("yheight2", near.y);
  const bool tapers =
      arguments.may_differ_from_default("xwidth2") || arguments.may_differ_from_default("yheight2");
  return {.half = {(near.x + width) / 4, (near.y + height) / 4, near.z / 2},
          .slope_x = (width - near.x) / (2 * near.z),
          .slope_y = (height - near.y) / (2 * near.z),
          .form = tapers ? SolidForm::kTaperedBox : SolidForm::kBox};
}

Solid read_cylinder(const Arguments& arguments) {
  const double radius = arguments.number("radius");
  return {.half = {radius, arguments.number("yheight") / 2, radius}, .form = SolidForm::kCylinder};
}

Solid read_sphere(const Arguments& arguments) {
  const double radius = arguments.number("radius");
  return {.half = {radius, radius, radius}, .form = SolidForm::kSphere};
}

Solid read_cone(const Arguments& arguments) {
  const double height = arguments.number("yheight");
  const double top = arguments.number_or("radius", arguments.number("radius_top"));
  const double bottom = arguments.number_or("radius", arguments.number("radius_bottom"));
  if (top + bottom == 0) arguments.refuse("the cone has no volume. Give radius_top or radius_bottom.");
  return {.half = {(top + bottom) / 2, height / 2, (top + bottom) / 2},
          .slope_x = (top - bottom) / height,
          .form = top == bottom ? SolidForm::kCylinder : SolidForm::kCone};
}

Solid read_mesh(const Arguments& arguments) {
  const auto& polygons = arguments.read<Polygons>("filename");
  if (const auto edge = polygons.open_edge()) {
    arguments.refuse("filename",
                     fmt::format("the surface has a hole at {}, and so no inside. Close it.", *edge));
  }
  const Bounds box = bounds_of(polygons.vertices);
  const kernel::Mesh<double> mesh = make_mesh(
      arguments.pools(), polygons, {(box.high - box.low) * arguments.number("coordinate_scale"), false});
  return {.half = mesh.half_size,
          .form = SolidForm::kMesh,
          .mesh = add_records(arguments.pools(), std::vector{mesh})};
}

std::vector<Solid> with_cavity(const Arguments& arguments, const Solid& solid) {
  const double wall = solid.form == SolidForm::kMesh ? 0 : arguments.number("thickness");
  if (wall == 0) return {solid};
  // A sloping wall is as thick as the others along its normal.
  Solid cavity = solid;
  cavity.half =
      solid.half - Vector{wall * std::hypot(1, solid.slope_x), wall * std::hypot(1, solid.slope_y), wall};
  if (solid.form == SolidForm::kCone) {
    cavity.half.z = cavity.half.x;
    if (cavity.half.x < std::abs(cavity.slope_x) * cavity.half.y)
      arguments.refuse("thickness",
                       "the cavity would end in a tip. Make it of a second cone, of the material Vacuum.");
  }
  if (!(std::min({cavity.half.x, cavity.half.y, cavity.half.z}) > 0))
    arguments.refuse("thickness",
                     "the walls leave no cavity. Make them thinner, or give 0 for a solid volume.");
  return {solid, cavity};
}

std::array<std::vector<Vector>, 2> ends_of_box(const Solid& box) {
  const auto end = [&](double z) {
    const double x = box.half.x + box.slope_x * z, y = box.half.y + box.slope_y * z;
    return draw::rectangle_line(-x, x, -y, y, z);
  };
  return {end(-box.half.z), end(box.half.z)};
}

kernel::Surroundings<double> surroundings_of(const Pools& pools) {
  return {.numbers = pools.numbers<double>().data(), .integers = pools.integers().data()};
}

void add_hull(DeclaredVolume& volume, const Pools& pools) {
  const Solid& solid = volume.solids.front();
  if (solid.form == SolidForm::kSphere) {
    volume.hull = {{0, 0, 0}};
    volume.padding = solid.half.x;
  } else if (solid.form == SolidForm::kCylinder || solid.form == SolidForm::kCone) {
    constexpr int kSides = 64;
    for (int i = 0; i < 2 * kSides; ++i) {
      const double y = i < kSides ? -solid.half.y : solid.half.y;
      const double radius = (solid.half.x + solid.slope_x * y) / std::cos(kernel::kPi / kSides);
      const auto [sine, cosine] = kernel::sincos_turns((i + 0.5) / kSides);
      volume.hull.push_back({radius * sine, y, radius * cosine});
    }
  } else {
    const Vector centre =
        solid.form == SolidForm::kMesh ? solid.mesh.in(surroundings_of(pools))->centre : Vector{};
    for (const std::vector<Vector>& end : ends_of_box(solid)) {
      for (const Vector& corner : end) volume.hull.push_back(centre + corner);
    }
  }
}

}  // namespace psim::volumes
