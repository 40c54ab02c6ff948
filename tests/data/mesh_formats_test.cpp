#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <cmath>
#include <numbers>
#include <random>

#include "fuzz/mesh.hpp"
#include "tests/support/data_folder.hpp"
#include "tests/support/meshes.hpp"

namespace psim::test {

using fuzz::number_as_bytes;
using fuzz::places_of;
using ::testing::HasSubstr;

class MeshFormats : public WithDataFolder {
 protected:
  static std::string seed(const std::string& name) { return file_text("fuzz/seeds/mesh/" + name); }

  static std::string as_binary_stl(const Polygons& mesh, std::string title) {
    title.resize(80, ' ');
    std::string text = title + number_as_bytes(static_cast<int>(mesh.triangles.size()), std::endian::little);
    for (const Polygons::Triangle& triangle : mesh.triangles) {
      text += std::string(12, '\xFF');  // Programs write NaN for the normal of a triangle without area.
      for (const int corner : triangle.corners) {
        const Vector& at = mesh.vertices[corner];
        for (const double one : {at.x, at.y, at.z})
          text += number_as_bytes(static_cast<float>(one), std::endian::little);
      }
      text += "\r\n";
    }
    return text;
  }

  void expect_same(const std::string& text, const Polygons& clean) {
    const auto& mesh = parsed<Polygons>(text);
    EXPECT_EQ(places_of(mesh), places_of(clean)) << text;
    EXPECT_EQ(mesh.vertices.size(), clean.vertices.size()) << text;
    EXPECT_EQ(mesh.is_closed(), clean.is_closed()) << text;
  }

  const Polygons& tetrahedron =
      parsed<Polygons>("OFF\n4 4 6\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
};

TEST_F(MeshFormats, AllGiveOneMesh) {
  ASSERT_TRUE(tetrahedron.is_closed());
  for (const char* name : {"text.stl", "binary.stl", "little.ply", "big.ply", "binary.off"})
    expect_same(seed(name), tetrahedron);
}

TEST_F(MeshFormats, KeepRandomBoxesAndFindAnyHoleInThem) {
  std::mt19937 random(1);
  const auto place = [&] { return static_cast<double>(random() % 4096) / 64 - 32; };
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<std::array<double, 6>> boxes(1 + random() % 5);
    for (auto& box : boxes) std::ranges::generate(box, place);
    Polygons mesh = parsed<Polygons>(boxes_as_off(boxes));
    for (const bool is_closed : {true, false}) {
      ASSERT_EQ(mesh.is_closed(), is_closed);
      for (const std::string& text :
           {fuzz::as_text_stl(mesh), as_binary_stl(mesh, ""), fuzz::as_binary_ply(mesh, std::endian::little),
            fuzz::as_binary_ply(mesh, std::endian::big)})
        expect_same(text, mesh);
      mesh.triangles.erase(mesh.triangles.begin() + static_cast<int>(random() % mesh.triangles.size()));
    }
  }
}

TEST_F(MeshFormats, ReadStlAsProgramsSaveIt) {
  using boost::replace_all_copy;
  const std::string text = seed("text.stl");
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + replace_all_copy(text, "\n", "\r\n"), replace_all_copy(text, "\n", "\r"),
        boost::to_upper_copy(text), replace_all_copy(text, " ", "\t "),
        replace_all_copy(text, " 0", " -0.0e+00"),
        replace_all_copy(text, "normal 0 0 0", "normal nan -nan 1.#QNAN"),
        replace_all_copy(text, "tetrahedron", "pièce #2 facet"),
        boost::replace_first_copy(text, "endfacet\n", "endfacet\nendsolid a\n\nsolid b\n"),
        text.substr(0, text.size() - 1)})
    expect_same(saved, tetrahedron);
  for (const char* title : {"solid a\nfacet normal 0 0 1\n", "OFF\n", "ply\n", "\xEF\xBB\xBF"})
    expect_same(as_binary_stl(tetrahedron, title), tetrahedron);
  expect_same(seed("binary.stl") + "\r\n", tetrahedron);
  expect_same(seed("binary.stl").replace(80, 1, 1, '\0'), tetrahedron);
}

TEST_F(MeshFormats, ReadPlyAsProgramsSaveIt) {
  const std::string binary = seed("little.ply");
  const std::size_t data = binary.find("end_header\n") + 11;
  expect_same(
      "\xEF\xBB\xBF" + boost::replace_all_copy(binary.substr(0, data), "\n", "\r\n") + binary.substr(data),
      tetrahedron);
  expect_same(
      "ply\nformat ascii 1.0\nobj_info a\nelement face 4\nproperty list uint8 float32 texcoord\n"
      "property list uint8 uint32 vertex_indices\nproperty uchar red\nelement material 0\nelement vertex 4\n"
      "property float nx\nproperty float z\nproperty float y\nproperty float x\nend_header\n"
      "2 .5 .5 3 0 2 1 9\n0 3 0 1 3 9\n1 .5 3 0 3 2 9\n0 3 1 2 3 9\nnan 0 0 0\n0 0 0 1\n0 0 1 0\n0 1 0 0\n",
      tetrahedron);
}

TEST_F(MeshFormats, RefuseEveryBinaryFileThatIsCutShort) {
  for (const char* name : {"binary.stl", "little.ply", "big.ply", "binary.off"}) {
    const std::string whole = seed(name);
    for (std::size_t size = 0; size < whole.size(); ++size)
      EXPECT_NE(input_error_of([&] { Polygons(DataFile("cut", whole.substr(0, size))); }), "")
          << name << size;
  }
}

TEST_F(MeshFormats, RefuseWithThePlaceAndTheCause) {
  using boost::replace_first_copy;
  const std::string text = seed("text.stl"), binary = seed("binary.stl"), ply = seed("big.ply");
  for (const auto& [saved, cause] : std::vector<std::pair<std::string, std::string>>{
           {text.substr(0, text.rfind("endsolid")), "data:29: the file ends where a facet or 'endsolid'"},
           {replace_first_copy(text, "vertex 0 1 0", "vertex 0 1,5 0"), "data:5: '1,5' is no finite number"},
           {replace_first_copy(text, "vertex 0 1 0", "vertex 0 1"), "data:5: a vertex has three numbers"},
           {replace_first_copy(text, "vertex 0 1 0", ""), "data:7: 'endloop' stands where 'vertex' should"},
           {"solid\nendsolid\n", "no polygon"},
           {"\xFF\xFE" + boost::replace_all_copy(std::string(99, 's'), "s", std::string("s\0", 2)), "UTF-16"},
           {binary.substr(0, 200), "announces 4 triangles and holds 2"},
           {std::string(binary).replace(96, 4, 4, '\xFF'), "after 100 bytes, a triangle has"},
           {ply.substr(0, ply.size() - 1) + '\4', "a corner is 4. Give a whole number from 0 to 3"},
           {ply.substr(0, ply.size() - 1), "the file ends where a polygon should follow"},
           {replace_first_copy(ply, "short z", "half z"), "data:6: 'half' is no type"},
           {replace_first_copy(ply, "short z", "short w"), "gives a vertex no property 'z'"},
           {replace_first_copy(ply, "big", "middle"), "data:2: 'binary_middle_endian' is no format"}})
    EXPECT_THAT(complaint<Polygons>(saved), HasSubstr(cause));
}

TEST_F(MeshFormats, NameAnOpenEdge) {
  EXPECT_EQ(tetrahedron.open_edge(), std::nullopt);
  const auto& without_lid =
      parsed<Polygons>("OFF\n4 3 6\n0 0 0\n1 0 0\n0 2.5 0\n0 0 1\n3 0 1 3\n3 0 2 1\n3 0 3 2\n");
  EXPECT_EQ(without_lid.open_edge(), "the edge from (1, 0, 0) to (0, 2.5, 0) of polygon 1");
}

TEST_F(MeshFormats, CloseASeamOfRoundingButNoGap) {
  // A double cone is swept about y, through almost a whole turn.
  const auto swept = [&](double turns) -> const Polygons& {
    std::string text = "solid\n";
    const auto rim = [&](int step) {
      const double angle = 2 * std::numbers::pi * turns * step / 12;
      return fmt::format("vertex {} 0 {}\n", 50 * std::cos(angle), 50 * std::sin(angle));
    };
    for (int i = 0; i < 24; ++i) {
      text += fmt::format("facet\nouter loop\n{}{}vertex 0 {} 0\nendloop\nendfacet\n", rim(i / 2),
                          rim(i / 2 + 1), i % 2 == 0 ? 50 : -50);
    }
    return parsed<Polygons>(text + "endsolid");
  };
  for (const double turns : {1.0, 1 - 1e-7}) {
    EXPECT_TRUE(swept(turns).is_closed());
    EXPECT_EQ(swept(turns).vertices.size(), 14);
  }
  EXPECT_FALSE(swept(1 - 1e-5).is_closed());
  // A closed mesh keeps its details, however small.
  EXPECT_EQ(parsed<Polygons>(boxes_as_off({{0, 0, 0, 1, 1, 1e-8}})).vertices.size(), 8);
}

}  // namespace psim::test
