// This file draws samples and other solids, and what stands around a sample.
#include <algorithm>
#include <cmath>

#include "lib/components/drawing/shapes.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/monitors/nd_geometry.hpp"
#include "lib/data/hierarchy.hpp"

namespace psim::draw {
namespace {

Vector half_size_of(const Subject& of) {
  return Vector{of("xwidth"), of("yheight", "h"), of("zdepth", "zthick")} * 0.5;
}

// A hollow solid shows its outside and its cavity.
void draw_solid(const Subject& of, bool is_box, Outline& outline) {
  const Vector half = half_size_of(of);
  const double radius = of("radius", "radius_o", "rad_sphere");
  std::vector<double> walls{0};
  if (of("thickness") != 0 && of("thickness") < (is_box ? std::min({half.x, half.y, half.z}) : radius))
    walls.push_back(of("thickness"));
  for (const double wall : walls) {
    const Vector corner = half - Vector{wall, wall, wall};
    if (is_box) {
      outline.add_box(-corner, corner);
    } else if (half.y > 0 && radius > 0) {
      outline.add_cylinder(radius - wall, -half.y, half.y);
    } else if (radius > 0) {
      outline.add_sphere(radius - wall);
    }
  }
}

// Angles are in degrees.
void draw_band(double radius, double height, double from, double to, Outline& outline) {
  outline.add_wall(level_arc(radius, -height / 2, from / 360, to / 360),
                   level_arc(radius, height / 2, from / 360, to / 360), 5);
  outline.surrounds = true;
}

// Returns the range of longitudes that the monitor counts, in degrees.
std::pair<double, double> longitudes_of(const nd::Options& options) {
  for (const nd::VariableRequest& variable : options.variables) {
    if (variable.type->quantity == kernel::Quantity::kLongitude && !variable.automatic &&
        !variable.absolute && !variable.logarithmic)
      return {variable.low.value_or(variable.type->low), variable.high.value_or(variable.type->high)};
  }
  return {-180, 180};
}

}  // namespace

void draw_mesh(const kernel::Mesh<double>& mesh, const Pools& pools, Outline& outline, bool cut_open) {
  constexpr int kMostTriangles = 3000;
  if (mesh.triangles.size > kMostTriangles)
    return outline.add_box(mesh.centre - mesh.half_size, mesh.centre + mesh.half_size);
  const kernel::Surroundings<double> context{.numbers = pools.numbers<double>().data()};
  const auto is_cut = [&](const Vector& at) {
    return cut_open && at.x <= mesh.centre.x && at.z <= mesh.centre.z;
  };
  for (const auto& [a, b, c] : std::span(mesh.triangles.in(context), mesh.triangles.size)) {
    if (!is_cut(a) || !is_cut(b) || !is_cut(c)) outline.add_panel({a, b, c, a});
  }
}

void body(const Subject& of, Drawing& drawing) {
  const bool may_be_mesh =
      std::ranges::count(of.instance.type->parameters, "geometry", &ParameterType::name) > 0;
  const Vector half = half_size_of(of);
  // Only the type Shape may name a file that does not exist.
  if (may_be_mesh && !of.arguments.text("geometry").empty() &&
      of.arguments.files().has(of.arguments.text("geometry"))) {
    Pools& pools = of.arguments.pools();
    return draw_mesh(make_mesh(pools, of.arguments.read<Polygons>("geometry"), {half * 2.0, true}), pools,
                     drawing.outline);
  }
  const bool is_window = half.z == 0 && of("radius", "radius_o", "rad_sphere") == 0;
  draw_solid(of, half.x > 0 && half.y > 0 && (half.z > 0 || is_window), drawing.outline);
}

void round_body(const Subject& of, Drawing& drawing) {
  draw_solid(of, of("radius", "radius_o") == 0, drawing.outline);
}

// A few blades stand for all.
void radial_collimator(const Subject& of, Drawing& drawing) {
  constexpr int kBlades = 13;
  const double inner = of("radius"), outer = inner + of("length");
  const double near = of("h_in", "yheight_inner", "yheight") / 2, far = of("h_out", "yheight") / 2;
  const double from = of("theta_min") / 360, to = of("theta_max") / 360;
  for (const double up : {-1, 1})
    drawing.outline.add_wall(level_arc(inner, up * near, from, to), level_arc(outer, up * far, from, to), 0);
  for (int i = 0; i < kBlades; ++i) {
    const double angle = std::lerp(from, to, i / (kBlades - 1.0));
    const auto corner = [&](double radius, double y) { return level_arc(radius, y, angle, angle).front(); };
    drawing.outline.lines.push_back({corner(inner, -near), corner(outer, -far), corner(outer, far),
                                     corner(inner, near), corner(inner, -near)});
  }
  drawing.outline.surrounds = true;
}

void sphere_monitor(const Subject& of, Drawing& drawing) {
  drawing.outline.add_sphere(of("radius"));
  drawing.outline.surrounds = true;
}

void cylinder_monitor(const Subject& of, Drawing& drawing) {
  const bool is_whole = of("thmin") == of("thmax");
  if (of("radius") > 0)
    draw_band(of("radius"), of("yheight"), is_whole ? -180 : of("thmin"), is_whole ? 180 : of("thmax"),
              drawing.outline);
}

void monitor_nd(const Subject& of, Drawing& drawing) {
  const nd::Options options = nd::parse_options(of.arguments.text("options"), of.arguments.particle());
  const nd::Geometry geometry = nd::read_geometry(of.arguments, options);
  const auto& [x, y, z] = geometry.bounds;
  const Vector half = geometry.solid_surface(options).half_size;
  Outline& outline = drawing.outline;
  switch (geometry.shape) {
    case nd::Shape::kSquare: return outline.add_panel(rectangle_line(x.low, x.high, y.low, y.high));
    case nd::Shape::kDisk: return outline.add_panel(circle_line(half.x));
    case nd::Shape::kBox: return outline.add_box(-half, half);
    case nd::Shape::kMesh: return draw_mesh(geometry.mesh, of.arguments.pools(), outline);
    case nd::Shape::kPrevious: return;
    case nd::Shape::kSphere: outline.surrounds = true; return outline.add_sphere(half.x);
    case nd::Shape::kCylinder:
    case nd::Shape::kBanana:
      const auto [from, to] = longitudes_of(options);
      return draw_band(half.x, 2 * half.y, from, to, outline);
  }
}

void gas_detector(const Subject& of, Drawing& drawing) {
  const double radius = of("radius");
  if (radius == 0 || of("angle", "awidth") == 0) return draw_solid(of, radius == 0, drawing.outline);
  const double half_angle = (of("angle") != 0 ? of("angle") : of("awidth") / radius / kernel::kDegree) / 2;
  for (const double wall : {radius, radius + of("zdepth")})
    draw_band(wall, of("yheight"), -half_angle, half_angle, drawing.outline);
}

}  // namespace psim::draw
