#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "fuzz/property.hpp"
#include "lib/data/hierarchy.hpp"

namespace psim::fuzz {

template <class Number>
std::string number_as_bytes(Number number, std::endian order) {
  auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

inline std::string as_text_stl(const Polygons& mesh) {
  std::string text = "solid\n";
  for (const Polygons::Triangle& triangle : mesh.triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const int corner : triangle.corners) {
      const Vector& at = mesh.vertices.at(corner);
      text += fmt::format("vertex {} {} {}\n", at.x, at.y, at.z);
    }
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid\n";
}

inline std::string as_binary_ply(const Polygons& mesh, std::endian order) {
  std::string text = fmt::format(
      "ply\nformat binary_{}_endian 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
      "property double z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      order == std::endian::big ? "big" : "little", mesh.vertices.size(), mesh.triangles.size());
  for (const Vector& at : mesh.vertices) {
    for (const double coordinate : {at.x, at.y, at.z}) text += number_as_bytes(coordinate, order);
  }
  for (const Polygons::Triangle& triangle : mesh.triangles) {
    text += '\3';
    for (const int corner : triangle.corners) text += number_as_bytes(corner, order);
  }
  return text;
}

// Returns the places of each triangle's corners, whichever of them comes first.
inline std::vector<std::array<std::array<double, 3>, 3>> places_of(const Polygons& mesh) {
  std::vector<std::array<std::array<double, 3>, 3>> triangles;
  for (const Polygons::Triangle& triangle : mesh.triangles) {
    auto& places = triangles.emplace_back();
    std::ranges::transform(triangle.corners, places.begin(), [&](int corner) {
      const Vector& at = mesh.vertices.at(corner);
      return std::array{at.x, at.y, at.z};
    });
    std::ranges::sort(places);
  }
  return triangles;
}

inline bool try_mesh(const std::string& text) {
  return is_accepted([&] {
    const Polygons mesh(DataFile("data", text));
    Pools pools;
    make_mesh(pools, mesh, {{1, 0, 0}, true});
    for (const std::string& written : {as_text_stl(mesh), as_binary_ply(mesh, std::endian::big)}) {
      bool is_same = false;
      is_accepted([&] {
        const Polygons again(DataFile("again", written));
        is_same = places_of(again) == places_of(mesh) && again.is_closed() == mesh.is_closed();
      });
      require(is_same, "a mesh reads back as written, in another format");
    }
  });
}

}  // namespace psim::fuzz
