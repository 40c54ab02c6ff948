#include "lib/components/samples/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/volumes/concentric.hpp"
#include "lib/data/hierarchy.hpp"

namespace psim {
namespace {

kernel::Shape<double> read_shape(const Arguments& arguments, CylinderEnds ends) {
  kernel::Shape<double> shape = read_solid(arguments);
  const double wall = std::abs(arguments.number("thickness"));
  const bool tube = ends == CylinderEnds::kOpen && shape.solid == kernel::SampleForm::kCylinder;
  const Vector walls{wall, tube ? 0 : wall, wall};
  if (arguments.number("thickness") < 0) shape.outer = shape.outer + walls;
  const double thickest = tube ? shape.outer.x : std::min({shape.outer.x, shape.outer.y, shape.outer.z});
  if (wall > thickest) {
    arguments.warn(fmt::format(
        "thickness = {} leaves no cavity, so the sample is solid. A wall must be thinner than {}.", wall,
        thickest));
  }
  shape.hollow = wall > 0 && wall < thickest;
  shape.inner = shape.outer - walls;
  shape.concentric = arguments.flag("concentric");
  if (shape.concentric && !shape.hollow) {
    arguments.warn("concentric has no effect on a solid sample. Give the thickness of its wall.");
  }
  if (shape.concentric && shape.hollow) volumes::check_concentric(arguments, shape, tube);
  return shape;
}

Body read_mesh_body(const Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const auto& polygons = arguments.read<Polygons>("geometry");
  if (const std::optional<std::string> edge = polygons.open_edge()) {
    arguments.warn(fmt::format("the surface in {} is open at {}. Rays through a hole in it get wrong paths.",
                               arguments.text("geometry"), *edge));
  }
  if (arguments.flag("radius")) arguments.warn("radius has no effect on a mesh.");
  const kernel::Mesh<double> mesh = make_mesh(arguments.pools(), polygons, {read_sides(arguments), true});
  return {{kernel::SampleForm::kBox, false, false, mesh.half_size}, mesh};
}

}  // namespace

ParameterTypes solid_parameters() {
  return {
      {"geometry", "", "", kFile,
       "OFF, PLY or STL file of a closed surface; centred, and scaled to xwidth, yheight, zdepth"},
      {"radius", "m", 0.0, kNonNegative, "Outer radius of a cylinder along y or, without yheight, a sphere"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a box"},
      {"yheight", "m", 0.0, kNonNegative, "Height of a box or cylinder"},
      {"zdepth", "m", 0.0, kNonNegative, "Depth of a box"},
  };
}

ParameterTypes shape_parameters() {
  return solid_parameters() +
         ParameterTypes{
             {"thickness", "m", 0.0, kAny,
              "Wall of a hollow sample, with top and bottom; 0 for a solid one; if negative, the sizes are "
              "the cavity's"},
             kConcentricParameter,
         };
}

Body read_solid_body(const Arguments& arguments) {
  return arguments.text("geometry").empty() ? Body{read_solid(arguments)} : read_mesh_body(arguments);
}

kernel::Shape<double> read_solid(const Arguments& arguments) {
  arguments.neglect_gravity("within the sample");
  const double radius = arguments.number("radius");
  const Vector half = read_sides(arguments) * 0.5;
  kernel::Shape<double> shape{};
  if (half.x > 0 && half.y > 0 && half.z > 0) {
    if (radius > 0) arguments.warn("xwidth, yheight and zdepth make a box, so radius has no effect.");
    shape.solid = kernel::SampleForm::kBox;
    shape.outer = half;
    return shape;
  }
  if (radius == 0) {
    arguments.refuse(
        "the sample has no volume. Give xwidth, yheight and zdepth for a box, radius and yheight for a "
        "cylinder, or radius alone for a sphere.");
  }
  if (half.x > 0 || half.z > 0) {
    arguments.warn("the sample is round, so xwidth and zdepth have no effect. A box needs all three sides.");
  }
  shape.solid = half.y > 0 ? kernel::SampleForm::kCylinder : kernel::SampleForm::kSphere;
  shape.outer = {radius, half.y > 0 ? half.y : radius, radius};
  return shape;
}

Body read_body(const Arguments& arguments, CylinderEnds ends) {
  if (arguments.text("geometry").empty()) return {read_shape(arguments, ends)};
  for (const char* name : {"thickness", "concentric"}) {
    if (arguments.flag(name)) arguments.warn(fmt::format("{} has no effect on a mesh.", name));
  }
  return read_mesh_body(arguments);
}

}  // namespace psim
