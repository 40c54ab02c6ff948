#include "lib/data/polygons.hpp"

#include <gmock/gmock.h>

#include <random>

#include "kernels/core/ray.hpp"
#include "lib/base/narrow.hpp"
#include "lib/data/hierarchy.hpp"
#include "tests/support/data_folder.hpp"
#include "tests/support/meshes.hpp"

namespace psim::test {

using ::testing::HasSubstr;

class Meshes : public WithDataFolder {
 protected:
  static double area_of(const Polygons& mesh) {
    double area = 0;
    for (const auto& [corners, polygon] : mesh.triangles) {
      const Vector& first = mesh.vertices[corners[0]];
      area += length(cross(mesh.vertices[corners[1]] - first, mesh.vertices[corners[2]] - first)) / 2;
    }
    return area;
  }

  template <class T>
  std::vector<double> crossings(const kernel::Mesh<double>& mesh, const Vector& position,
                                const Vector& velocity) {
    const kernel::Surroundings<T> context{.numbers = pools.numbers<T>().data(),
                                          .integers = pools.integers().data()};
    std::vector<double> times;
    kernel::MeshLine<T>(narrow<T>(mesh), position.as<T>(), velocity.as<T>(), context)
        .for_each_crossing(-1e9F, 1e9F, [&](T time, int /*triangle*/) { times.push_back(time); });
    std::sort(times.begin(), times.end());
    return times;
  }

  Pools pools;
};

TEST_F(Meshes, ComeAsOffOrPly) {
  for (const char* text : {
           "OFF\n4 1 0\n0 0 0\n2 0 0\n2 3 0\n0 3 0\n4 0 1 2 3\n",
           "\xEF\xBB\xBF# a\r\nCOFF 4 1\r\n\r\n0\t0 0 9\r\n2 0 0 9 # b\r\n2 3 0 9\r\n0 3.0D0 0 9\r\n4 0 1 2 "
           "3 255 0 0",
           "3\n4 1 4\n0 0 0\n2 0 0\n2 3 0\n0 3 0\n4 0 1 2 3\n",
           "ply\nformat ascii 1.0\ncomment c\nelement vertex 4\nproperty float q\nproperty float x\n"
           "property float y\nproperty float z\nelement edge 1\nproperty int a\nelement face 1\n"
           "property list uchar int vertex_index\nend_header\n7 0 0 0\n8 2 0 0\n9 2 3 0\n5 0 3 0\n1\n4 0 1 2 "
           "3\n",
       }) {
    const auto& mesh = parsed<Polygons>(text);
    EXPECT_EQ(area_of(mesh), 6) << text;
    EXPECT_FALSE(mesh.is_closed());
  }
  EXPECT_TRUE(parsed<Polygons>(unit_cube_as_off()).is_closed());
}

TEST_F(Meshes, MayHaveConcavePolygons) {
  // A square of 9 with a notch of 2 is begun at each corner in turn.
  for (int first = 0; first < 8; ++first) {
    std::string text = "OFF\n8 1\n0 0 0\n3 0 0\n3 3 0\n2 3 0\n2 1 0\n1 1 0\n1 3 0\n0 3 0\n8";
    for (int i = 0; i < 8; ++i) text += fmt::format(" {}", (first + i) % 8);
    EXPECT_EQ(area_of(parsed<Polygons>(text)), 7) << first;
  }
}

TEST_F(Meshes, AreRefusedWithFileAndLine) {
  const std::string head = "OFF\n3 1 0\n0 0 0\n1 0 0\n";
  EXPECT_THAT(complaint<Polygons>(head + "0 1 0\n3 0 1 3\n"), HasSubstr("data:6: a corner is 3"));
  EXPECT_THAT(complaint<Polygons>(head + "0 1 0\n3 0 1\n"), HasSubstr("data:6: this line needs at least 4"));
  EXPECT_THAT(complaint<Polygons>(head + "0 1,5 0\n"), HasSubstr("data:5: '1,5'"));
  EXPECT_THAT(complaint<Polygons>(head), HasSubstr("ends where a vertex"));
  EXPECT_THAT(complaint<Polygons>("OFF\n1 0 0\n0 0 0\n"), HasSubstr("no polygon"));
  EXPECT_THAT(complaint<Polygons>("v 0 0 0\n"), HasSubstr("data:1: a mesh starts with"));
  EXPECT_THAT(complaint<Polygons>("4OFF\n"), HasSubstr("data:1: a mesh starts with"));
}

TEST_F(Meshes, AreScaledAndCentredAsInMcStas) {
  const auto& box = parsed<Polygons>(boxes_as_off({{0, 0, 0, 1, 2, 4}}));
  for (const auto& [asked, size] : std::vector<std::pair<Vector, Vector>>{{{0, 0, 0}, {1, 2, 4}},
                                                                          {{3, 0, 0}, {3, 6, 12}},
                                                                          {{0, 1, 0}, {0.5, 1, 2}},
                                                                          {{3, 1, 0}, {3, 1, 2}},
                                                                          {{3, 0, 8}, {3, 4, 8}},
                                                                          {{0, 1, 8}, {2, 1, 8}}}) {
    const kernel::Mesh<double> centred = make_mesh(pools, box, {asked, true});
    EXPECT_LT(length(centred.half_size * 2 - size), 1e-3);
    EXPECT_EQ(length(centred.centre), 0);
    EXPECT_EQ(length(make_mesh(pools, box, {asked, false}).centre * 2 - size), 0);
  }
}

TEST_F(Meshes, LetNoLineThroughAnEdgeOrCorner) {
  const kernel::Mesh<double> cube = make_mesh(pools, parsed<Polygons>(unit_cube_as_off()), {{2, 2, 2}, true});
  std::array<Vector, 27> lattice;
  for (int i = 0; i < 27; ++i)
    lattice[i] = kernel::Vec3<int>{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}.as<double>();
  for (const Vector& velocity : lattice) {
    if (length(velocity) == 0) continue;
    EXPECT_THAT(crossings<float>(cube, {}, velocity),
                ::testing::Pointwise(::testing::DoubleNear(1e-6), std::vector{-1.0, 1.0}));
    for (const Vector& position : lattice) {
      EXPECT_EQ(crossings<double>(cube, position, velocity).size() % 2, 0);
      EXPECT_EQ(crossings<float>(cube, position, velocity).size() % 2, 0);
    }
  }
}

TEST_F(Meshes, GiveEveryCrossingOfManyBoxes) {
  std::mt19937 engine(5);
  const auto draw = [&] { return static_cast<double>(engine()) / 0x1p31 - 1; };
  const auto draw_vector = [&] { return Vector{draw(), draw(), draw()}; };
  const Vector half{0.1, 0.15, 0.05};
  std::vector<Vector> centres(100);
  std::vector<std::array<double, 6>> boxes;
  for (Vector& centre : centres) {
    centre = draw_vector();
    const Vector low = centre - half, high = centre + half;
    boxes.push_back({low.x, low.y, low.z, high.x, high.y, high.z});
  }
  const kernel::Mesh<double> mesh = make_mesh(pools, parsed<Polygons>(boxes_as_off(boxes)), {});
  for (int line = 0; line < 300; ++line) {
    const Vector velocity = draw_vector(), position = draw_vector() - velocity * 50;
    std::vector<double> expected;
    for (const Vector& centre : centres) {
      const auto span = kernel::span_in_box(position - centre, velocity, half);
      if (span.hit()) expected.insert(expected.end(), {span.enter, span.leave});
    }
    std::sort(expected.begin(), expected.end());
    EXPECT_THAT(crossings<double>(mesh, position, velocity),
                ::testing::Pointwise(::testing::DoubleNear(1e-9), expected));
    EXPECT_EQ(crossings<float>(mesh, position, velocity).size() % 2, 0);
  }
}

}  // namespace psim::test
