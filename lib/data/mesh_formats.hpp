// These functions read the formats that Polygons accepts. Each WordReader is at the file's first line.
#pragma once

#include <string_view>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/mesh_readers.hpp"

namespace psim {

inline constexpr int kMostCorners = 2000;  // Triangulation takes a time that is at least quadratic in this.

// This is a mesh as its file lists it. Each face has the indices of its vertices.
struct ListedMesh {
  std::vector<Vector> vertices;
  std::vector<std::vector<int>> faces;
};

bool starts_off(const WordReader& reader);
ListedMesh read_off(const DataFile& file, WordReader& reader);

ListedMesh read_ply(const DataFile& file, WordReader& reader);

// The faces of an STL file share no vertices.
bool starts_text_stl(const WordReader& reader);
ListedMesh read_text_stl(WordReader& reader);
bool is_binary_stl(std::string_view bytes);
ListedMesh read_binary_stl(const DataFile& file);

}  // namespace psim
