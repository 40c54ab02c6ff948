#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/components/volumes/volumes.hpp"
#include "tests/support/data_folder.hpp"
#include "tests/support/meshes.hpp"

namespace psim::test {
namespace {

using std::numbers::pi;
using ::testing::AllOf;
using ::testing::HasSubstr;

}  // namespace

class VolumeGeometry : public WithDataFolder {
 protected:
  // A faint absorber takes from a wide beam in proportion to its volume. The result is in cubic metres.
  Estimate volume_of(const std::string& volumes, Precision precision) const {
    constexpr double kSide = 0.16, kAbsorption = 1e-4;
    const std::string toml = square_beam(kThermalWavelength, kSide) + scatterer("faint", 0, kAbsorption) +
                             volumes +
                             placed_at_origin("absorbed", "Union_abs_logger_1D_space", "yheight = 1\nn = 1") +
                             master("at = [3, -2, 1]\nrotated = [20, 30, 40]");
    const Estimate absorbed = run(toml, finding_files(options(100000), precision)).intensity("absorbed");
    return {absorbed.value * kSide * kSide / kAbsorption, absorbed.error * kSide * kSide / kAbsorption};
  }
};

constexpr const char* kTurned = "rotated = [35, 20, 50]\n";

TEST_F(VolumeGeometry, EachShapeHasItsVolume) {
  folder.write("two.off", boxes_as_off({{-40, -30, -20, -10, 30, 20}, {10, -30, -20, 40, 30, 20}}));
  const auto frustum = [](double top, double bottom) {
    return pi * 0.08 / 3 * (top * top + top * bottom + bottom * bottom);
  };
  const std::vector<std::tuple<std::string, std::string, double>> shapes = {
      {"box", box_of(0.05, 0.06, 0.07), 0.05 * 0.06 * 0.07},
      {"box", box_of(0.05, 0.06, 0.07) + "thickness = 0.005", 0.05 * 0.06 * 0.07 - 0.04 * 0.05 * 0.06},
      {"box", box_of(0.08, 0.06, 0.07) + "xwidth2 = 0\nyheight2 = 0", 0.08 * 0.06 * 0.07 / 3},
      {"cylinder", "radius = 0.03\nyheight = 0.08", frustum(0.03, 0.03)},
      {"cylinder", "radius = 0.03\nyheight = 0.08\nthickness = 0.01", pi * (0.0009 * 0.08 - 0.0004 * 0.06)},
      {"sphere", "radius = 0.05\nthickness = 0.01", 4 * pi / 3 * (0.000125 - 0.000064)},
      {"cone", "radius_top = 0.01\nradius_bottom = 0.05\nyheight = 0.08", frustum(0.01, 0.05)},
      {"cone", "radius_top = 0.05\nyheight = 0.08", frustum(0.05, 0)},
      {"mesh", "filename = 'two.off'", 2 * 0.03 * 0.06 * 0.04},
  };
  for (const auto& [shape, keys, expected] : shapes) {
    for (const Precision precision : kBothPrecisions)
      EXPECT_TRUE(agrees(volume_of(volume("body", shape, "faint", 1, kTurned + keys), precision), expected))
          << keys;
  }
  // The beam is steeper than this cone's side.
  EXPECT_TRUE(agrees(
      volume_of(volume("body", "cone", "faint", 1, "rotated = [80, 0, 0]\nradius_top = 0.05\nyheight = 0.08"),
                Precision::kDouble),
      frustum(0.05, 0)));
}

TEST_F(VolumeGeometry, TheHighestPriorityCountsAndMasksCut) {
  const std::string cube = volume("cube", "box", "faint", 2, box_of(0.1, 0.1, 0.1));
  const auto half_space = [](const std::string& name, const std::string& place, const std::string& keys) {
    return placed_at_origin(name, "Union_box", box_of(0.2, 0.2, 0.2) + "at = " + place + '\n' + keys);
  };
  const auto cut_by = [&](const std::string& keys) {
    return cube + half_space("left", "[0.1, 0, 0]", keys) + half_space("up", "[0, 0.1, 0]", keys);
  };
  const std::vector<std::pair<std::string, double>> cases = {
      {cube + half_space("hole", "[0.1, 0, 0]", "material_string = 'Vacuum'\npriority = 3"), 0.5},
      {cube + half_space("hole", "[0.1, 0, 0]", "material_string = 'Vacuum'\npriority = 1"), 1},
      {cube + half_space("hole", "[0.1, 0, 0]", "material_string = 'Vacuum'\npriority = 3\nwhen = false"), 1},
      {cube + half_space("end", "[0, 0, 0.12]", "material_string = 'Exit'\npriority = 3"), 0.7},
      {cut_by("mask_string = 'cube'"), 0.25},
      {cut_by("mask_string = 'cube'\nmask_setting = 'Any'"), 0.75},
  };
  for (const auto& [volumes, share] : cases)
    EXPECT_TRUE(agrees(volume_of(volumes, Precision::kDouble), share * 1e-3)) << volumes;
}

TEST_F(VolumeGeometry, CuttingABodyIntoNestedPartsChangesNoBin) {
  folder.write("cube.off", boxes_as_off({{-8, -8, -8, 8, 8, 8}}));
  const std::string whole = square_beam(2, 0.05) + scatterer("metal", 60, 10) +
                            volume("body", "cylinder", "metal", 1, "radius = 0.02\nyheight = 0.06");
  const std::string parts =
      volume("shell", "cylinder", "metal", 2, "radius = 0.02\nyheight = 0.06\nthickness = 0.004") +
      volume("half", "cylinder", "metal", 3, "radius = 0.02\nyheight = 0.03\nat = [0, 0.015, 0]") +
      volume("ball", "sphere", "metal", 4, "radius = 0.015") +
      volume("tip", "cone", "metal", 5, "radius_bottom = 0.01\nyheight = 0.05") +
      volume("cube", "mesh", "metal", 6, "filename = 'cube.off'\nat = [0.003, 0.01, 0]");
  const std::string monitors =
      master() + placed_at_origin("all", "PSD_monitor_4PI", "radius = 1\nnx = 12\nny = 6");
  const RunOptions chosen = finding_files(options(20000));
  EXPECT_TRUE(same_results(run(whole + monitors, chosen), run(whole + parts + monitors, chosen)));
}

// A third of the rays start along the planes that the cubes share, and a third almost so.
TEST_F(VolumeGeometry, SharedFacesAndGrazingRaysLoseNothing) {
  const std::string toml = square_beam(2, 0.04,
                                       "double u = rand01(); if (u < 0.67) x = 0.01 * round(100 * x); if (u "
                                       "< 0.33) vx = 1e-9 * vz * randpm1();") +
                           scatterer("metal", 100, 0) +
                           component("cube", "Union_box",
                                     box_of(0.01, 0.01, 0.01) +
                                         "material_string = 'metal'\nrepeat = 64\nrelative = 'absolute'\n"
                                         "at = ['0.01 * (i % 4 - 1.5)', '0.01 * (floor(i / 4.0) - 4 * "
                                         "floor(i / 16.0) - 1.5)', '0.01 * (floor(i / 16.0) - 1.5)']") +
                           master() + count_where("all", "1");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(toml, in_precision(precision, 30000));
    EXPECT_EQ(outcome.rays("all"), 30000);
    EXPECT_NEAR(outcome.intensity("all").value, 1,
                precision == Precision::kDouble ? 1e-12 : 1e-6);  // This is rounding.
  }
}

TEST_F(VolumeGeometry, RaysBesideTheVolumesStayAndThosePastThemGoBack) {
  const auto behind = [](const std::string& keys) {
    return run(square_beam(kThermalWavelength, 0.2, "PROP_DT(1 / vz);") + scatterer("grey", 0, 50) +
               volume("slab", "box", "grey", 1, box_of(0.1, 1, 0.02)) + master(keys) +
               count_where("all", "1") + count_where("unmoved", "fabs(z) < 1e-9"));
  };
  EXPECT_TRUE(agrees(behind("").intensity("all"), 0.5 + 0.5 * std::exp(-1)));
  EXPECT_TRUE(agrees(behind("").intensity("unmoved"), 0.5));
  EXPECT_TRUE(agrees(behind("allow_inside_start = 1").intensity("all"), 0.5 + 0.5 * std::exp(-0.5)));
}

TEST_F(VolumeGeometry, ARayFallsOnItsWayToTheVolumes) {
  // At 20 angstrom, a neutron falls 12.5 mm in 10 m.
  RunOptions falling = options(1000);
  falling.gravity = true;
  const auto passing = [&](double height) {
    return run(beam(20, "z = -10;") + scatterer("black", 0, 1e4) +
                   volume("bead", "sphere", "black", 1,
                          fmt::format("radius = 0.002\nat = [0, {}, 0]", height)) +
                   master() + count_where("all", "1"),
               falling)
        .intensity("all")
        .value;
  };
  EXPECT_EQ(passing(0), 1);
  EXPECT_LT(passing(-0.0125), 1e-30);
}

TEST_F(VolumeGeometry, BadGeometryIsRefusedWithTheNames) {
  const std::string start = square_beam(2, 0.01) + scatterer("metal", 10, 0);
  const std::string can =
      volume("can", "cylinder", "metal", 0, "radius = 0.01\nyheight = 0.05\nthickness = 0.001");
  const auto with_sample = [&](double radius, double height) {
    return refusal(
        start + can +
        volume("sample", "cylinder", "metal", 0, fmt::format("radius = {}\nyheight = {}", radius, height)) +
        master());
  };
  EXPECT_EQ(with_sample(0.009, 0.048), "");
  EXPECT_THAT(with_sample(0.00901, 0.04),
              AllOf(HasSubstr("'sample': it overlaps 'can'"), HasSubstr("fit the cavity")));
  EXPECT_THAT(with_sample(0.005, 0.0481), HasSubstr("'sample': it overlaps 'can'"));
  EXPECT_THAT(refusal(start + can), HasSubstr("'can': no Union_master follows"));
  EXPECT_THAT(refusal(start + volume("can", "sphere", "metall", 0, "radius = 1") + master()),
              HasSubstr("Did you mean 'metal'"));
  EXPECT_THAT(refusal(start + volume("can", "sphere", "metal", 0, "radius = 1\nthickness = 1") + master()),
              HasSubstr("no cavity"));
  EXPECT_THAT(refusal(start + volume("can", "sphere", "metal", 0, "radius = 1\nwhen = 'x > 0'") + master()),
              HasSubstr("Move that to the master"));
  folder.write("open.off", "OFF\n4 3 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n3 0 1 3\n3 0 2 3\n");
  EXPECT_THAT(refusal(start + volume("holder", "mesh", "metal", 0, "filename = 'open.off'") + master(),
                      finding_files()),
              AllOf(HasSubstr("'holder'"), HasSubstr("has a hole at the edge")));
}

TEST(ConcentricCans, MustBeClosedAndHoldTheirSample) {
  const auto half = [](const std::string& name, const std::string& keys) {
    return placed_at_origin(name, "Incoherent", "radius = 0.01\nyheight = 0.05\nthickness = 0.003\n" + keys);
  };
  const auto opened = [&](double radius) {
    return square_beam(2, 0.01) + half("can_in", "concentric = 1") +
           placed_at_origin("core", "Incoherent", fmt::format("radius = {}\nyheight = 0.044", radius));
  };
  EXPECT_EQ(refusal(opened(0.007) + half("can_out", "")), "");
  EXPECT_EQ(refusal(opened(0.007) + half("can_out", "concentric = 1")), "");
  EXPECT_THAT(refusal(opened(0.007)), AllOf(HasSubstr("'can_in'"), HasSubstr("no second half")));
  EXPECT_THAT(refusal(opened(0.007) + half("can_out", "when = false")), HasSubstr("no second half"));
  EXPECT_THAT(refusal(opened(0.0072) + half("can_out", "")),
              AllOf(HasSubstr("'can_in'"), HasSubstr("'core' stands in its cavity")));
}

}  // namespace psim::test
