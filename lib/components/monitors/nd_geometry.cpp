#include "lib/components/monitors/nd_geometry.hpp"

#include <algorithm>

#include "lib/data/hierarchy.hpp"

namespace psim::nd {
namespace {

// Helium-3 absorbs this much per metre, bar and angstrom, at room temperature.
constexpr double kHeliumAbsorption = 7.417;

double width_of(const Range& range) { return range.high - range.low; }
Range centred_range(double width) { return {-width / 2, width / 2}; }

bool is_round_solid(Shape shape) {
  return shape == Shape::kSphere || shape == Shape::kCylinder || shape == Shape::kBanana;
}

bool holds_gas(Shape shape) {
  return shape == Shape::kSphere || shape == Shape::kCylinder || shape == Shape::kBox;
}

// Here, unlike in other components, the two bounds win over the size.
Range read_range(const Arguments& arguments, const char* low, const char* high, double size) {
  const double a = arguments.number(low);
  const double b = arguments.number(high);
  return a == b ? centred_range(size) : Range{std::min(a, b), std::max(a, b)};
}

void check_geometry(const Geometry& geometry, const Arguments& arguments, const Options& options) {
  const auto all_bounds = [&](auto test) { return std::ranges::all_of(geometry.bounds, test); };
  const bool needs_size = geometry.shape != Shape::kPrevious && geometry.shape != Shape::kMesh;
  if (needs_size && all_bounds([](const Range& range) { return width_of(range) == 0; })) {
    arguments.refuse(
        "the monitor has no size. Give xwidth and yheight, or radius, or the option 'previous'.");
  }
  if (geometry.area() == 0 && needs_size) {
    arguments.warn("the monitor has no area, and counts nothing. Give both xwidth and yheight.");
  } else if (geometry.area() == 0 && options.per_cm2) {
    arguments.warn("'per cm2' has no effect without an area. Give xwidth and yheight.");
  }
  if ((geometry.is_solid() || geometry.shape == Shape::kDisk) &&
      !all_bounds([](const Range& range) { return range.low == -range.high; })) {
    arguments.warn("this shape is centred on the origin: only the differences of xmin to zmax set its size.");
  }
  const double radius = arguments.number("radius");
  if (radius > 0 && is_round_solid(geometry.shape) && width_of(geometry.bounds[0]) != 2 * radius) {
    arguments.warn("radius has no effect, since xmin and xmax set the diameter. Remove them.");
  }
  if (options.pressure > 0 && !holds_gas(geometry.shape)) {
    arguments.warn("the helium pressure has no effect: only a sphere, a cylinder or a box holds gas.");
  }
}

}  // namespace

bool Geometry::is_solid() const { return is_round_solid(shape) || shape == Shape::kBox; }

Vector Geometry::half_size() const {
  const double x = width_of(bounds[0]) / 2;
  return {x, shape == Shape::kDisk ? x : width_of(bounds[1]) / 2,
          is_round_solid(shape) ? x : width_of(bounds[2]) / 2};
}

double Geometry::area() const {
  const Vector half = half_size();
  return shape == Shape::kDisk || shape == Shape::kSphere ? kernel::kPi * half.x * half.x
                                                          : 4 * half.x * half.y;
}

std::optional<Range> Geometry::extent(kernel::Quantity quantity) const {
  using enum kernel::Quantity;
  if (quantity == kLongitude) return centred_range(360);
  if (quantity == kLatitude) return centred_range(180);
  if (shape == Shape::kPrevious || shape == Shape::kMesh) return std::nullopt;
  if (quantity == kX) return shape == Shape::kSquare ? bounds[0] : centred_range(2 * half_size().x);
  if (quantity == kY) return shape == Shape::kSquare ? bounds[1] : centred_range(2 * half_size().y);
  if (quantity == kZ) return centred_range(is_solid() ? 2 * half_size().z : 0);
  return std::nullopt;
}

kernel::FlatSurface<double> Geometry::flat_surface() const {
  const kernel::Rectangle<double> rectangle{bounds[0].low, bounds[0].high, bounds[1].low, bounds[1].high};
  return {{rectangle, shape == Shape::kDisk ? half_size().x : 0}, shape == Shape::kPrevious};
}

kernel::SolidSurface<double> Geometry::solid_surface(const Options& options) const {
  using kernel::Solid;
  const Solid solid = shape == Shape::kSphere     ? Solid::kSphere
                      : shape == Shape::kCylinder ? Solid::kCylinder
                      : shape == Shape::kBanana   ? Solid::kBanana
                                                  : Solid::kBox;
  // Path times wavelength is time times a constant.
  const double opacity = kHeliumAbsorption * options.pressure * kernel::kSpeedTimesWavelength;
  return {half_size(), holds_gas(shape) ? opacity : 0, solid, options.incoming};
}

kernel::MeshSurface<double> Geometry::mesh_surface(const Options& options) const {
  return {mesh, options.mantid, is_solid(), solid_surface(options), flat_surface()};
}

Geometry read_geometry(const Arguments& arguments, const Options& options) {
  const Vector asked{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zdepth")};
  Vector size = asked;
  const double diameter = 2 * arguments.number("radius");
  std::optional<Shape> shape = options.shape;
  if (diameter > 0 && !(shape && is_round_solid(*shape))) {
    if (shape) {
      arguments.warn(
          "as in McStas, radius makes this a sphere, or with yheight a banana, whatever the options say. "
          "Give xwidth instead.");
    }
    shape = size.y > 0 ? Shape::kBanana : Shape::kSphere;
    size.z = diameter;
  }
  if (shape && is_round_solid(*shape)) size.x = diameter > 0 ? diameter : size.x > 0 ? size.x : size.z;
  Geometry geometry;
  geometry.bounds[0] = read_range(arguments, "xmin", "xmax", size.x);
  if (shape && (is_round_solid(*shape) || shape == Shape::kDisk) && size.y == 0)
    size.y = width_of(geometry.bounds[0]);
  geometry.bounds[1] = read_range(arguments, "ymin", "ymax", size.y);
  geometry.bounds[2] = read_range(arguments, "zmin", "zmax", size.z);
  geometry.shape = shape.value_or(Shape::kBox);
  if (geometry.shape == Shape::kBox && width_of(geometry.bounds[2]) == 0) geometry.shape = Shape::kSquare;
  if (!arguments.text("geometry").empty()) {
    if (shape)
      arguments.warn("geometry is the surface, so neither radius nor a shape in the options sets it.");
    geometry.mesh = make_mesh(arguments.pools(), arguments.read<Polygons>("geometry"), {asked, false});
    geometry.shape = Shape::kMesh;
  }
  check_geometry(geometry, arguments, options);
  return geometry;
}

}  // namespace psim::nd
