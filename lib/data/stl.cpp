// An STL file lists each triangle with its own three corners. Its normals are not read.
#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <numeric>

#include "lib/data/mesh_formats.hpp"

namespace psim {
namespace {

// A binary file has a title, the number of its triangles, and then a record for each.
constexpr std::size_t kStlTitleBytes = 80, kStlHeaderBytes = 84, kStlRecordBytes = 50;
constexpr NumberType kStlCount{NumberType::kUnsigned, 4}, kStlAttribute{NumberType::kUnsigned, 2};

void add_face_of_last(std::size_t corners, ListedMesh& mesh) {
  std::vector<int>& face = mesh.faces.emplace_back(corners);
  std::iota(face.begin(), face.end(), static_cast<int>(mesh.vertices.size() - corners));
}

bool starts_line(const WordReader& reader, std::string_view word) {
  return boost::iequals(reader.words[0], word, std::locale::classic());
}

void require_stl_word(const WordReader& reader, std::string_view word) {
  if (!starts_line(reader, word))
    reader.refuse(
        fmt::format("{} stands where '{}' should. Correct it.", quoted_word(reader.words[0]), word));
}

void read_stl_line(WordReader& reader, std::string_view word) {
  reader.advance_to(fmt::format("'{}'", word));
  require_stl_word(reader, word);
}

void read_stl_facet(WordReader& reader, ListedMesh& mesh) {
  require_stl_word(reader, "facet");
  read_stl_line(reader, "outer");
  std::size_t corners = 0;
  for (reader.advance_to("a vertex"); corners < 3 || !starts_line(reader, "endloop");
       reader.advance_to("a vertex")) {
    require_stl_word(reader, corners < kMostCorners ? "vertex" : "endloop");
    if (reader.words.size() != 4) reader.refuse("a vertex has three numbers. Correct it.");
    mesh.vertices.push_back({reader.number(1), reader.number(2), reader.number(3)});
    ++corners;
  }
  read_stl_line(reader, "endfacet");
  add_face_of_last(corners, mesh);
}

// Without a byte-order mark, UTF-16 shows by a 0 in every second byte.
bool starts_in_utf16(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  for (std::size_t i = 1; i < kStlHeaderBytes; ++i) {
    if ((bytes[i] == 0) == (bytes[i - 1] == 0)) return false;
  }
  return true;
}

}  // namespace

bool starts_text_stl(const WordReader& reader) {
  return boost::istarts_with(reader.words[0], "solid", std::locale::classic());
}

// A file may hold several solids, which together are the mesh.
ListedMesh read_text_stl(WordReader& reader) {
  ListedMesh mesh;
  do {
    for (reader.advance_to("a facet");
         !boost::istarts_with(reader.words[0], "endsolid", std::locale::classic());
         reader.advance_to("a facet or 'endsolid'"))
      read_stl_facet(reader, mesh);
    if (!reader.advance()) return mesh;
  } while (starts_text_stl(reader));
  warn(reader.where(), "the file goes on after 'endsolid'. The rest is not read.");
  return mesh;
}

// The title may be anything, even "solid". But the count has a byte that no text has, unless it is above
// 150 million. Text in UTF-16 and a binary OFF file have such bytes too.
bool is_binary_stl(std::string_view bytes) {
  if (bytes.size() < kStlHeaderBytes || static_cast<unsigned char>(bytes[kStlHeaderBytes - 1]) >= '\t')
    return false;
  return !starts_in_utf16(bytes) &&
         bytes.substr(0, kStlHeaderBytes).find("OFF BINARY") == std::string_view::npos;
}

ListedMesh read_binary_stl(const DataFile& file) {
  ByteReader bytes(file, std::string_view(file.text()).substr(kStlTitleBytes), false);
  const std::size_t held = (file.text().size() - kStlHeaderBytes) / kStlRecordBytes;
  auto count = static_cast<std::size_t>(bytes.next(kStlCount));
  if (count == 0) count = held;  // A program that writes to a stream cannot go back to fill in the count.
  if (count > held) {
    throw InputError({file.path()},
                     fmt::format("as a binary STL file, it announces {} triangles and holds {}. Is "
                                 "it complete, and in the format OFF, PLY or STL?",
                                 count, held));
  }
  ListedMesh mesh;
  bytes.advance_to("a triangle");
  for (std::size_t i = 0; i < count; ++i) {
    bytes.skip(kFloat32, 3);
    for (int corner = 0; corner < 3; ++corner)
      mesh.vertices.push_back({bytes.next(kFloat32), bytes.next(kFloat32), bytes.next(kFloat32)});
    bytes.skip(kStlAttribute, 1);
    add_face_of_last(3, mesh);
  }
  bytes.finish();
  return mesh;
}

}  // namespace psim
