// Both formats have a header that announces runs of records, which follow as lines of text or as bytes.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "lib/data/mesh_formats.hpp"

namespace psim {
namespace {

struct MeshProperty {
  std::string_view name;
  NumberType type;
  std::optional<NumberType> length_type{};  // A list has this.
};

// An element is a run of records of one kind.
struct MeshElement {
  std::string_view name;
  int count;
  std::vector<MeshProperty> properties;
};

enum class MeshEncoding { kText, kLittleEndian, kBigEndian };

// Gives each line as a record, with the interface of a ByteReader. A line may have more than is asked for.
class LineRecords {
 public:
  explicit LineRecords(WordReader& reader) : reader_(reader) {}

  void advance_to(std::string_view expected) {
    reader_.advance_to(expected);
    word_ = 0;
  }
  double next(NumberType /*type*/) { return reader_.number(word_++); }
  void skip(NumberType /*type*/, std::size_t count) { word_ += count; }
  void finish() {
    if (reader_.advance()) warn(reader_.where(), std::string(kRestOfMeshIsNotRead));
  }
  [[noreturn]] void refuse(std::string_view reason) const { reader_.refuse(reason); }

 private:
  WordReader& reader_;
  std::size_t word_ = 0;
};

template <class Records>
int next_whole_number(Records& records, NumberType type, std::string_view what, int most) {
  const double value = records.next(type);
  const std::string fault = fault_of_whole_number(value, what, most);
  if (!fault.empty()) records.refuse(fault);
  return static_cast<int>(value);
}

template <class Records>
void skip_property(Records& records, const MeshProperty& property) {
  constexpr int kLongest = std::numeric_limits<int>::max();
  const auto& length = property.length_type;
  records.skip(property.type,
               length ? next_whole_number(records, *length, "the length of a list", kLongest) : 1);
}

bool lists_corners(const MeshProperty& property) {
  return property.length_type && (property.name == "vertex_indices" || property.name == "vertex_index");
}

// Returns 0, 1 or 2 for x, y or z, and 3 for any other property.
int axis_of(const MeshProperty& property) {
  if (property.length_type) return 3;
  return property.name == "x" ? 0 : property.name == "y" ? 1 : property.name == "z" ? 2 : 3;
}

template <class Records>
Vector read_vertex(Records& records, const MeshElement& element) {
  records.advance_to("a vertex");
  std::array<double, 3> place{};
  for (const MeshProperty& property : element.properties) {
    if (const int axis = axis_of(property); axis < 3) {
      place.at(axis) = records.next(property.type);
    } else {
      skip_property(records, property);
    }
  }
  return {place[0], place[1], place[2]};
}

template <class Records>
std::vector<int> read_face(Records& records, const MeshElement& element, int vertices) {
  records.advance_to("a polygon");
  std::vector<int> corners;
  for (const MeshProperty& property : element.properties) {
    if (!lists_corners(property)) {
      skip_property(records, property);
      continue;
    }
    corners.resize(next_whole_number(records, *property.length_type, "the number of corners", kMostCorners));
    for (int& corner : corners) corner = next_whole_number(records, property.type, "a corner", vertices - 1);
  }
  return corners;
}

template <class Records>
ListedMesh read_records(Records records, const std::vector<MeshElement>& elements) {
  const auto vertices = std::ranges::find(elements, "vertex", &MeshElement::name);
  ListedMesh mesh;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    for (int i = 0; i < element->count && !element->properties.empty(); ++i) {
      if (element == vertices) {
        mesh.vertices.push_back(read_vertex(records, *element));
      } else if (element->name == "face") {
        mesh.faces.push_back(read_face(records, *element, vertices->count));
      } else {
        records.advance_to("a further element");
        for (const MeshProperty& property : element->properties) skip_property(records, property);
      }
    }
  }
  records.finish();
  return mesh;
}

NumberType ply_type(const WordReader& reader, std::string_view name) {
  struct Named {
    std::string_view old_name, name;
    NumberType type;
  };
  constexpr Named kTypes[] = {{"char", "int8", {NumberType::kSigned, 1}},
                              {"uchar", "uint8", {NumberType::kUnsigned, 1}},
                              {"short", "int16", {NumberType::kSigned, 2}},
                              {"ushort", "uint16", {NumberType::kUnsigned, 2}},
                              {"int", "int32", kInt32},
                              {"uint", "uint32", {NumberType::kUnsigned, 4}},
                              {"long", "int64", {NumberType::kSigned, 8}},
                              {"ulong", "uint64", {NumberType::kUnsigned, 8}},
                              {"float", "float32", kFloat32},
                              {"double", "float64", {NumberType::kReal, 8}}};
  for (const Named& known : kTypes) {
    if (name == known.old_name || name == known.name) return known.type;
  }
  reader.refuse(
      fmt::format("{} is no type of PLY's. Give one such as uchar, int or float.", quoted_word(name)));
}

MeshProperty read_ply_property(const WordReader& reader) {
  const std::vector<std::string_view>& words = reader.words;
  if (words.size() == 3) return {words[2], ply_type(reader, words[1])};
  if (words.size() != 5 || words[1] != "list")
    reader.refuse("this is no property. Write 'property TYPE NAME' or 'property list TYPE TYPE NAME'.");
  return {words[4], ply_type(reader, words[3]), ply_type(reader, words[2])};
}

MeshEncoding read_ply_format(const WordReader& reader) {
  const std::string_view name = reader.words.size() > 1 ? reader.words[1] : "";
  if (name == "binary_little_endian") return MeshEncoding::kLittleEndian;
  if (name == "binary_big_endian") return MeshEncoding::kBigEndian;
  if (name == "ascii") return MeshEncoding::kText;
  reader.refuse(fmt::format(
      "{} is no format of PLY's. Give ascii, binary_little_endian or binary_big_endian.", quoted_word(name)));
}

void require_ply_properties(const WordReader& reader, const std::vector<MeshElement>& elements) {
  const auto require = [&](bool is_given, std::string_view element, std::string_view property) {
    if (!is_given)
      reader.refuse(fmt::format("the header gives a {} no property '{}'. Add it.", element, property));
  };
  const auto vertices = std::ranges::find(elements, "vertex", &MeshElement::name);
  if (vertices == elements.end()) reader.refuse("the header has no element 'vertex'. Add it.");
  for (const int axis : {0, 1, 2})
    require(std::ranges::count(vertices->properties, axis, axis_of) > 0, "vertex",
            std::string(1, "xyz"[axis]));
  for (const MeshElement& element : elements) {
    if (element.name == "face" && element.count > 0)
      require(std::ranges::any_of(element.properties, lists_corners), "face", "vertex_indices");
  }
}

// The letters before OFF say what each vertex has after its place: a texture's two numbers, a colour's four
// and a normal's three. Returns how many numbers that is, or nothing for any other word.
std::optional<int> further_numbers_in_off(std::string_view word) {
  int count = 0;
  for (const auto& [letters, numbers] :
       {std::pair<std::string_view, int>{"ST", 2}, {"C", 4}, {"N", 3}, {"C", 4}}) {
    if (!word.starts_with(letters)) continue;
    word.remove_prefix(letters.size());
    count += numbers;
  }
  return word == "OFF" ? std::optional(count) : std::nullopt;
}

}  // namespace

// qhull writes the dimension, 3, in place of the word OFF.
bool starts_off(const WordReader& reader) {
  return further_numbers_in_off(reader.words[0]) || reader.words == std::vector<std::string_view>{"3"};
}

ListedMesh read_off(const DataFile& file, WordReader& reader) {
  MeshElement vertices{"vertex", 0, {{"x", kFloat32}, {"y", kFloat32}, {"z", kFloat32}}};
  MeshElement faces{"face", 0, {{"vertex_indices", kInt32, kInt32}}};
  if (reader.words.size() > 1 && reader.words[1] == "BINARY") {
    constexpr int kMost = std::numeric_limits<int>::max();
    vertices.properties.resize(3 + further_numbers_in_off(reader.words[0]).value_or(0), {"", kFloat32});
    faces.properties.push_back({"colour", kFloat32, kInt32});
    ByteReader bytes(file, reader.rest(), true);
    bytes.advance_to("the numbers of vertices and polygons");
    vertices.count = next_whole_number(bytes, kInt32, "the number of vertices", kMost);
    faces.count = next_whole_number(bytes, kInt32, "the number of polygons", kMost);
    bytes.skip(kInt32, 1);
    return read_records(bytes, {vertices, faces});
  }
  const std::size_t first = reader.words.size() > 1 ? 1 : 0;
  if (first == 0) reader.advance_to("the numbers of vertices and polygons");
  vertices.count = reader.count(first, "the number of vertices");
  faces.count = reader.count(first + 1, "the number of polygons");
  return read_records(LineRecords(reader), {vertices, faces});
}

ListedMesh read_ply(const DataFile& file, WordReader& reader) {
  MeshEncoding encoding = MeshEncoding::kText;
  std::vector<MeshElement> elements;
  const std::vector<std::string_view>& words = reader.words;
  for (reader.advance_to("end_header"); words[0] != "end_header"; reader.advance_to("end_header")) {
    if (words[0] == "format") encoding = read_ply_format(reader);
    if (words[0] == "element") {
      const int count = reader.count(2, "the count");
      elements.push_back({words[1], count});
    }
    if (words[0] == "property" && !elements.empty())
      elements.back().properties.push_back(read_ply_property(reader));
  }
  require_ply_properties(reader, elements);
  if (encoding == MeshEncoding::kText) return read_records(LineRecords(reader), elements);
  return read_records(ByteReader(file, reader.rest(), encoding == MeshEncoding::kBigEndian), elements);
}

}  // namespace psim
