#include "lib/components/monitors/nd_pixels.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/data/hierarchy.hpp"

namespace psim::nd {
namespace {

// A polygon of more than four corners is drawn through four of them.
Pixel pixel_with(std::vector<Vector> corners) {
  Vector centre{};
  for (const Vector& corner : corners) centre = centre + corner * (1.0 / static_cast<double>(corners.size()));
  const Vector first = corners[0] - centre,
               second = cross(cross(corners[1] - corners[0], corners[2] - corners[0]), first);
  std::ranges::sort(corners, {}, [&](const Vector& corner) {
    return std::atan2(dot(corner - centre, second) * length(first),
                      dot(corner - centre, first) * length(second));
  });
  Pixel pixel{centre};
  for (std::size_t i = 0; i < 4; ++i)
    pixel.corners.at(i) = corners[corners.size() == 3 ? std::min<std::size_t>(i, 2) : i * corners.size() / 4];
  return pixel;
}

std::vector<Pixel> polygons_of(const Arguments& arguments) {
  const auto& mesh = arguments.read<Polygons>("geometry");
  const Vector size{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("zdepth")};
  const std::vector<Vector> vertices = fitted(mesh.vertices, {size, false});
  std::vector<std::set<int>> polygons;
  for (const Polygons::Triangle& triangle : mesh.triangles) {
    polygons.resize(std::max<std::size_t>(polygons.size(), triangle.polygon + 1));
    polygons[triangle.polygon].insert(triangle.corners.begin(), triangle.corners.end());
  }
  std::vector<Pixel> pixels;
  for (const std::set<int>& polygon : polygons) {
    std::vector<Vector> corners;
    corners.reserve(polygon.size());
    for (const int vertex : polygon) corners.push_back(vertices[vertex]);
    pixels.push_back(corners.size() < 3 ? Pixel{} : pixel_with(corners));
  }
  return pixels;
}

// A coordinate that has no axis gets one bin, which spans the surface.
std::optional<Pixels> grid_on(const Geometry& geometry, std::span<const Axis> given) {
  using enum kernel::Quantity;
  using Surface = Pixels::Surface;
  if (geometry.shape == Shape::kBox || geometry.shape == Shape::kMesh) return std::nullopt;
  const Surface surface = geometry.shape == Shape::kSphere ? Surface::kSphere
                          : geometry.is_solid()            ? Surface::kCylinder
                                                           : Surface::kPlane;
  std::vector<std::pair<kernel::Quantity, std::string>> coordinates{{kX, "x"}, {kY, "y"}};
  if (surface != Surface::kPlane) coordinates[0] = {kLongitude, "longitude"};
  if (surface == Surface::kSphere) coordinates[1] = {kLatitude, "latitude"};
  Pixels pixels{.surface = surface, .radius = geometry.is_solid() ? geometry.extent(kX).value().high : 0};
  auto next = pixels.axes.begin();
  for (const Axis& axis : given) {
    const kernel::Reading<double>& reading = axis.variable.reading;
    const auto coordinate =
        std::ranges::find(coordinates, reading.quantity, [](const auto& one) { return one.first; });
    const bool is_coordinate = coordinate != coordinates.end() && reading.origin == kernel::Origin::kState &&
                               !reading.absolute && !reading.logarithmic;
    if (!is_coordinate && axis.layout.bins > 1) return std::nullopt;
    if (!is_coordinate) continue;
    *next++ = {coordinate->second, "", "", axis.layout.low, axis.layout.high, axis.layout.bins};
    coordinates.erase(coordinate);
  }
  for (const auto& [quantity, name] : coordinates) {
    const std::optional<Range> extent = geometry.extent(quantity);
    if (!extent || quantity == kLongitude) return std::nullopt;
    *next++ = {name, "", "", extent->low, extent->high, 1};
  }
  return pixels;
}

}  // namespace

std::shared_ptr<const Pixels> pixels_of(const Arguments& arguments, const Options& options,
                                        const Geometry& geometry, std::span<const Axis> axes,
                                        std::int64_t first_id) {
  std::optional<Pixels> pixels =
      options.mantid && geometry.mesh.exists()
          ? Pixels{.surface = Pixels::Surface::kMesh, .polygons = polygons_of(arguments)}
          : grid_on(geometry, axes);
  constexpr std::size_t kMostPixels = 20'000'000;  // Their places then take over half a gigabyte.
  if (!pixels || pixels->size() > kMostPixels || first_id + pixels->size() > INT32_MAX) return nullptr;
  pixels->first_id = first_id;
  return std::make_shared<const Pixels>(std::move(*pixels));
}

}  // namespace psim::nd
