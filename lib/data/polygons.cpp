#include "lib/data/polygons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "lib/data/text.hpp"
#include "lib/data/triangulate.hpp"

namespace psim {
namespace {

constexpr int kMostCorners = 2000;  // Triangulation takes a time that is at least quadratic in this.

// Gives a mesh file line by line, as words, without comments and empty lines.
class MeshReader {
 public:
  explicit MeshReader(const DataFile& file) : lines_(file) {}

  bool advance() {
    words.clear();
    while (words.empty()) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) return false;
      for (std::string_view rest = line->substr(0, line->find('#')); !rest.empty();) {
        const std::size_t gap = std::min(rest.find_first_of(" \t"), rest.size());
        if (gap > 0) words.push_back(rest.substr(0, gap));
        rest.remove_prefix(std::max<std::size_t>(gap, 1));
      }
    }
    return true;
  }

  void advance_to(std::string_view expected) {
    if (!advance()) refuse(fmt::format("the file ends where {} should follow. Is it complete?", expected));
  }

  double number(std::size_t index) const {
    if (index >= words.size())
      refuse(fmt::format("this line needs at least {} numbers. Complete it.", index + 1));
    const std::optional<double> value = parse_number(words[index]);
    if (!value) refuse(fmt::format("{} is no finite number. Correct it.", quoted_word(words[index])));
    return *value;
  }

  int whole_number(std::size_t index, std::string_view what,
                   int most = std::numeric_limits<int>::max()) const {
    const double value = number(index);
    if (value != std::floor(value) || value < 0 || value > most)
      refuse(fmt::format("{} is {}. Give a whole number from 0 to {}.", what, value, most));
    return static_cast<int>(value);
  }

  int line() const { return lines_.line(); }
  [[noreturn]] void refuse(std::string_view reason) const { lines_.refuse(reason); }

  std::vector<std::string_view> words;

 private:
  LineReader lines_;
};

// An element is a run of lines that the header announces.
struct MeshElement {
  std::string_view name;
  int count;
  std::vector<std::string_view> properties;
};

// qhull writes the dimension, 3, in place of the word OFF. COFF and NOFF add colours and normals.
std::vector<MeshElement> read_off_header(MeshReader& reader) {
  if (!reader.words[0].ends_with("OFF") && reader.words != std::vector<std::string_view>{"3"})
    reader.refuse("a mesh starts with the word OFF or ply. Convert the file to one of these formats.");
  const std::size_t first = reader.words.size() > 1 ? 1 : 0;
  if (first == 0) reader.advance_to("the numbers of vertices and polygons");
  const int vertices = reader.whole_number(first, "the number of vertices");
  const int polygons = reader.whole_number(first + 1, "the number of polygons");
  return {{"vertex", vertices, {"x", "y", "z"}}, {"face", polygons, {"vertex_indices"}}};
}

std::vector<MeshElement> read_ply_header(MeshReader& reader) {
  std::vector<MeshElement> elements;
  const std::vector<std::string_view>& words = reader.words;
  for (reader.advance_to("end_header"); words[0] != "end_header"; reader.advance_to("end_header")) {
    if (words[0] == "format" && (words.size() < 2 || words[1] != "ascii"))
      reader.refuse("this PLY file is binary. Export it as ASCII.");
    if (words[0] == "element") {
      const int count = reader.whole_number(2, "the count");
      elements.push_back({words[1], count});
    }
    if (words[0] == "property" && !elements.empty()) elements.back().properties.push_back(words.back());
  }
  return elements;
}

// Returns which word of an element's lines holds a property.
std::size_t place_of(std::string_view property, const MeshElement& element, const MeshReader& reader) {
  const auto& all = element.properties;
  const auto found = std::ranges::find_if(all, [&](std::string_view name) {
    return name == property || (property == "vertex_indices" && name == "vertex_index");
  });
  if (found == all.end())
    reader.refuse(fmt::format("the header gives a {} no property '{}'. Add it.", element.name, property));
  return found - all.begin();
}

void read_vertices(MeshReader& reader, const MeshElement& element, Polygons& mesh) {
  const std::size_t x = place_of("x", element, reader), y = place_of("y", element, reader),
                    z = place_of("z", element, reader);
  for (int i = 0; i < element.count; ++i) {
    reader.advance_to("a vertex");
    mesh.vertices.push_back({reader.number(x), reader.number(y), reader.number(z)});
  }
}

void read_faces(MeshReader& reader, const MeshElement& element, Polygons& mesh) {
  const std::size_t first = place_of("vertex_indices", element, reader);
  const int last_vertex = static_cast<int>(mesh.vertices.size()) - 1;
  for (int polygon = 0; polygon < element.count; ++polygon) {
    reader.advance_to("a polygon");
    std::vector<int> corners;
    for (int i = 0, count = reader.whole_number(first, "the number of corners", kMostCorners); i < count; ++i)
      corners.push_back(reader.whole_number(first + 1 + i, "a corner", last_vertex));
    for (const auto& triangle : triangulate(std::move(corners), mesh.vertices))
      mesh.triangles.push_back({triangle, polygon});
  }
}

}  // namespace

Polygons::Polygons(const DataFile& file) {
  MeshReader reader(file);
  reader.advance_to("the word OFF or ply");
  for (const MeshElement& element :
       reader.words[0] == "ply" ? read_ply_header(reader) : read_off_header(reader)) {
    if (element.name == "vertex") {
      read_vertices(reader, element, *this);
    } else if (element.name == "face") {
      read_faces(reader, element, *this);
    } else {
      for (int i = 0; i < element.count; ++i) reader.advance_to(element.name);
    }
  }
  if (triangles.empty()) throw InputError({file.path()}, "it has no polygon. Export the faces too.");
  if (reader.advance())
    warn({file.path(), reader.line()},
         "the file goes on beyond the counts in its header. The rest is not read.");
}

// Vertices are compared by position, since many files repeat them for each polygon.
bool Polygons::is_closed() const {
  using Place = std::tuple<double, double, double>;
  const auto place = [&](int vertex) {
    return Place{vertices[vertex].x, vertices[vertex].y, vertices[vertex].z};
  };
  std::vector<std::pair<Place, Place>> edges;
  for (const Triangle& triangle : triangles) {
    for (int i = 0; i < 3; ++i) {
      const Place from = place(triangle.corners[i]), to = place(triangle.corners[(i + 1) % 3]);
      if (from != to) edges.emplace_back(std::minmax(from, to));
    }
  }
  std::ranges::sort(edges);
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    if (i + 1 == edges.size() || edges[i] != edges[i + 1]) return false;
  }
  return true;
}

}  // namespace psim
