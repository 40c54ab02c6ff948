#include "lib/data/polygons.hpp"

#include <fmt/core.h>

#include "lib/data/mesh_formats.hpp"
#include "lib/data/triangulate.hpp"
#include "lib/data/weld.hpp"

namespace psim {
namespace {

// The contents tell the format, whatever the file's name.
ListedMesh read_listed_mesh(const DataFile& file) {
  if (is_binary_stl(file.text())) return read_binary_stl(file);
  WordReader reader(file);
  reader.advance_to("the word OFF, ply or solid");
  if (reader.words[0] == "ply") return read_ply(file, reader);
  if (starts_off(reader)) return read_off(file, reader);
  if (starts_text_stl(reader)) return read_text_stl(reader);
  reader.refuse("a mesh starts with the word OFF, ply or solid. Convert the file to OFF, PLY or STL.");
}

}  // namespace

Polygons::Polygons(const DataFile& file) {
  ListedMesh listed = read_listed_mesh(file);
  vertices = std::move(listed.vertices);
  for (std::size_t polygon = 0; polygon < listed.faces.size(); ++polygon) {
    for (const auto& triangle : triangulate(std::move(listed.faces[polygon]), vertices))
      triangles.push_back({triangle, static_cast<int>(polygon)});
  }
  if (triangles.empty()) throw InputError({file.path()}, "it has no polygon. Export the faces too.");
  weld(*this);
}

std::optional<std::string> Polygons::open_edge() const {
  const std::vector<MeshEdge> open = open_edges(*this);
  if (open.empty()) return std::nullopt;
  const auto place = [&](int vertex) {
    const Vector& at = vertices[vertex];
    return fmt::format("({:.7g}, {:.7g}, {:.7g})", at.x, at.y, at.z);
  };
  return fmt::format("the edge from {} to {} of polygon {}", place(open[0].ends[0]), place(open[0].ends[1]),
                     open[0].polygon);
}

}  // namespace psim
