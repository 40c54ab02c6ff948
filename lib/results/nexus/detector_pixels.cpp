#include <algorithm>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/pixels.hpp"

namespace psim::nexus {
namespace {

void write_vertices(const hdf5::Group& shape, const std::vector<Vector>& vertices) {
  std::vector<double> numbers;
  for (const Vector& vertex : vertices) numbers.insert(numbers.end(), {vertex.x, vertex.y, vertex.z});
  shape.add_array("vertices", numbers, {vertices.size(), 3}).set("units", "m");
}

void write_indices(const hdf5::Group& group, const std::string& name,
                   const std::vector<std::int32_t>& indices, std::size_t width = 0) {
  group.add_column<std::int32_t>(name, indices.size() / std::max<std::size_t>(width, 1), width)
      .write_rows(0, indices);
}

std::vector<std::int32_t> counting(std::size_t count, std::int64_t first, std::int32_t step = 1) {
  std::vector<std::int32_t> numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<std::int32_t>(first + i * step);
  return numbers;
}

// Each four corners in turn make a face.
hdf5::Group add_faces(const hdf5::Group& detector, const std::string& name,
                      const std::vector<Vector>& corners) {
  hdf5::Group shape = detector.add_group(name, "NXoff_geometry");
  write_vertices(shape, corners);
  write_indices(shape, "winding_order", counting(corners.size(), 0));
  write_indices(shape, "faces", counting(corners.size() / 4, 0, 4));
  return shape;
}

void write_shape(const hdf5::Group& detector, const Pixels& pixels) {
  const double x = pixels.width() / 2, y = pixels.height() / 2;
  if (pixels.surface == Pixels::Surface::kPlane) {
    add_faces(detector, "pixel_shape", {{-x, -y, 0}, {-x, y, 0}, {x, y, 0}, {x, -y, 0}});
  } else if (pixels.surface == Pixels::Surface::kCylinder) {
    // One shape serves all pixels, and a piece of an upright tube looks the same from every longitude.
    const hdf5::Group shape = detector.add_group("pixel_shape", "NXcylindrical_geometry");
    write_vertices(shape, {{0, -y, 0}, {x, -y, 0}, {0, y, 0}});
    write_indices(shape, "cylinders", {0, 1, 2}, 3);
  } else {
    std::vector<Vector> corners;
    std::vector<std::int32_t> ids_of_faces;
    for (std::int32_t i = 0; i < static_cast<std::int32_t>(pixels.size()); ++i) {
      for (const Vector& corner : pixels[i].corners) corners.push_back(corner);
      ids_of_faces.insert(ids_of_faces.end(), {i, static_cast<std::int32_t>(pixels.first_id + i)});
    }
    write_indices(add_faces(detector, "detector_shape", corners), "detector_faces", ids_of_faces, 2);
  }
}

}  // namespace

void write_pixels(const hdf5::Group& detector, const Pixels& pixels) {
  write_indices(detector, "detector_number", counting(pixels.size(), pixels.first_id));
  std::vector<double> x(pixels.size()), y(pixels.size()), z(pixels.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const Vector centre = pixels[i].centre;
    x[i] = centre.x;
    y[i] = centre.y;
    z[i] = centre.z;
  }
  detector.add_array("x_pixel_offset", x).set("units", "m");
  detector.add_array("y_pixel_offset", y).set("units", "m");
  detector.add_array("z_pixel_offset", z).set("units", "m");
  write_shape(detector, pixels);
}

}  // namespace psim::nexus
