// These tests use meshes as the body of a sample and as the surface of Monitor_nD.
#include <gmock/gmock.h>

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/samples/sample_bench.hpp"
#include "tests/support/data_folder.hpp"
#include "tests/support/meshes.hpp"

namespace psim::test {

class MeshSample : public WithDataFolder {
 protected:
  // The beam is 2 mm wide, and starts at this z.
  Outcome scatter(const std::string& keys, const std::string& file, Precision precision = Precision::kDouble,
                  double start = -1) const {
    const std::string toml =
        "[instrument]\nuservars = ['n']\n[parameters]\nfile = ''\nstart = 0.0\n" +
        beam(2, "x = 0.001 * randpm1(); y = 0.001 * randpm1(); z = start;") +
        component("sample", "Incoherent",
                  "p_interact = 0.7\nextend = 'n = SCATTERED;'\ngeometry = { expr = 'file' }\n" + keys) +
        count_where("direct", "n == 0") + count_where("once", "n == 1") + count_where("more", "n > 1") +
        count_where("back", "n > 0 && vz < 0");
    return run(toml,
               finding_files(options(20000, {{"file", file}, {"start", std::to_string(start)}}), precision));
  }
};

TEST_F(MeshSample, OfACubeScattersAsABox) {
  folder.write("cube.off", unit_cube_as_off());
  const std::string keys = "xwidth = 0.01\nyheight = 0.02\nzdepth = 0.015\nrotated = [10, 20, 30]\n";
  const Outcome box = scatter(keys, "NULL");
  for (const Precision precision : kBothPrecisions) {
    const Outcome mesh = scatter(keys, "cube.off", precision);
    // The same random numbers take the same paths.
    for (const char* name : {"direct", "once", "more", "back"})
      EXPECT_NEAR(mesh.intensity(name).value / box.intensity(name).value, 1,
                  precision == Precision::kDouble ? 1e-9 : 1e-3);
  }
}

// Endless plates scatter as one, whatever the gaps between them.
TEST_F(MeshSample, CountsEveryStretchOfMaterial) {
  std::vector<std::array<double, 6>> plates;
  for (int i = -3; i <= 3; ++i) plates.push_back({-2, -2, 0.01 * i - 0.001, 2, 2, 0.01 * i + 0.001});
  folder.write("plates.off", boxes_as_off(plates));
  const Outcome one = scatter("xwidth = 4\nyheight = 4\nzdepth = 0.014\n", "NULL");
  const Outcome many = scatter("", "plates.off");
  EXPECT_TRUE(agrees(many.intensity("direct"), std::exp(-kVanadiumTotal * 0.014)));
  for (const char* name : {"once", "more", "back"})
    EXPECT_TRUE(agrees(many.intensity(name), one.intensity(name))) << name;
  for (const auto& [start, ahead] : {std::pair{0.0, 0.007}, {0.015, 0.004}, {0.031, 0.0}}) {
    EXPECT_TRUE(agrees(scatter("", "plates.off", Precision::kSingle, start).intensity("direct"),
                       std::exp(-kVanadiumTotal * ahead)));
  }
}

TEST_F(MeshSample, HasACavityWhereOneSurfaceHoldsAnother) {
  folder.write("can.off", boxes_as_off({{0, 0, 0, 10, 10, 10}, {1, 1, 1, 9, 9, 9}}));
  const Outcome mesh = scatter("xwidth = 0.03\n", "can.off");
  const Outcome hollow = scatter("xwidth = 0.03\nyheight = 0.03\nzdepth = 0.03\nthickness = 0.003\n", "NULL");
  for (const char* name : {"direct", "once", "more"})
    EXPECT_NEAR(mesh.intensity(name).value / hollow.intensity(name).value, 1, 1e-9);
}

class MeshMonitor : public WithDataFolder {
 protected:
  // Returns the columns of the list of a monitor that stands at the origin.
  auto hits(const std::string& script, const std::string& keys, bool gravity = false,
            Precision precision = Precision::kDouble) const {
    RunOptions chosen = finding_files(options(3000), precision);
    chosen.gravity = gravity;
    return run(beam(20, script) + component("m", "Monitor_nD", keys), chosen).events.at("m");
  }
};

TEST_F(MeshMonitor, NumbersItsPolygonsAndLetsNoRayOut) {
  folder.write("room.off", boxes_as_off({{-1, -1, -1, 1, 1, 1}}));
  for (const Precision precision : kBothPrecisions) {
    auto list = hits("vx = randnorm(); vy = randnorm(); vz = randnorm();",
                     "geometry = 'room.off'\nxwidth = 4\noptions = 'mantid list x y z pixel min=100'", false,
                     precision);
    ASSERT_EQ(list["pixel_id"].size(), 3000);
    for (int i = 0; i < 3000; ++i) {
      const int face = static_cast<int>(list["pixel_id"][i]) - 100;
      EXPECT_NEAR(list.at({static_cast<char>('x' + face / 2)})[i], face % 2 == 0 ? -2 : 2, 1e-5);
    }
  }
}

TEST_F(MeshMonitor, CountsAFallingRayWhereItFirstMeetsAPolygon) {
  // Only a ray that falls meets these two panels, 20 and 21 m away.
  folder.write(
      "panels.off",
      "OFF\n6 2 0\n-1 -0.03 21\n1 -0.03 21\n0 -1 21\n-1 -0.049 20\n1 -0.049 20\n0 -1 20\n3 0 1 2\n3 3 4 5\n");
  const std::string keys = "geometry = 'panels.off'\noptions = 'mantid list x y z pixel'";
  EXPECT_TRUE(hits("", keys)["y"].empty());
  auto list = hits("", keys, true);
  ASSERT_EQ(list["y"].size(), 3000);
  EXPECT_NEAR(list["y"][0], -0.050146, 1e-6);
  EXPECT_NEAR(list["z"][0], 20, 1e-9);
  EXPECT_EQ(list["pixel_id"][0], 1);
  EXPECT_EQ(hits("y = 0.002;", keys, true)["pixel_id"].at(0), 0);
}

TEST_F(MeshMonitor, KeepsItsShapeIfAParameterNamesNoFile) {
  EXPECT_NEAR(hits("", "geometry = { expr = '\"NULL\"' }\nradius = 2\noptions = 'list z'")["z"].at(0), 2,
              1e-12);
}

}  // namespace psim::test
