#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/monitors/fixture.hpp"
#include "tests/components/warnings.hpp"

namespace psim::test {
namespace {

using kernel::kPi;

TEST(NdGeometry, FlatShapesCountTheirShareOfTheBeam) {
  const Outcome outcome =
      run(white_beam() +
          nd_monitor("square", "x y", 1, "xwidth = 5\nxmin = 0.005\nxmax = -0.01\nyheight = 0.01") +
          nd_monitor("disk", "disk x y, per cm2", 1, "xwidth = 0.01") +
          component("turn", "Arm", "extend = 'vx += 1e-6;'") + nd_monitor("behind", "", 0.5) +
          nd_monitor("in_place", "previous z limits=[-6.1 -5.9]", 7, ""));
  EXPECT_TRUE(agrees(outcome.intensity("square"), 0.375));
  EXPECT_TRUE(agrees(outcome.intensity("disk"), 0.25));
  EXPECT_EQ(outcome.monitor("disk").layout.unit, "1/s/cm^2");
  // The rays that missed both are still at the source. Once turned, the others cannot be taken back.
  const double missed = 0.625;
  EXPECT_TRUE(agrees(outcome.intensity("behind"), missed));
  EXPECT_TRUE(agrees(outcome.intensity("in_place"), 1 - missed));
}

TEST(NdGeometry, WarnsOfWhatTheBoundsCannotDoOrOverrule) {
  const auto warnings = [](const std::string& words, const std::string& keys) {
    return warnings_about(beam(4) + nd_monitor("m", words, 1, keys));
  };
  EXPECT_THAT(warnings("disk", "xmin = 0.1\nxmax = 0.2"), ::testing::HasSubstr("centred on the origin"));
  EXPECT_THAT(warnings("", "radius = 1\nxmin = -0.1\nxmax = 0.1"),
              ::testing::HasSubstr("radius has no effect"));
  EXPECT_EQ(warnings("disk", "xmin = -0.1\nxmax = 0.1"), "");
  EXPECT_EQ(warnings("banana", "radius = 0.3\nyheight = 1"), "");
}

TEST(NdGeometry, SolidsCountTheirSolidAngles) {
  const std::string instrument =
      isotropic_beam() + nd_monitor("sphere", "parallel phi", 0, "radius = 2") +
      nd_monitor("band", "parallel sphere theta", 0, "radius = 2\nyheight = 1") +
      nd_monitor("banana", "parallel theta limits=[10 100] y", 0, "radius = 0.4\nyheight = 0.6") +
      nd_monitor("lid", "parallel cylinder y limits=[0.2999 0.31]", 0, "xwidth = 0.8\nyheight = 0.6") +
      nd_monitor("face", "parallel z limits=[0.49999 0.6]", 0, "xwidth = 1\nyheight = 1\nzdepth = 1") +
      nd_monitor("far", "parallel theta", 5, "radius = 3");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(instrument, in_precision(precision, 50000));
    EXPECT_EQ(outcome.rays("sphere"), outcome.ncount);
    EXPECT_TRUE(
        follows(outcome.monitor("sphere"), [](double phi) { return std::cos(phi * kPi / 180) * kPi / 360; }));
    EXPECT_TRUE(agrees(outcome.intensity("band"), 0.25));
    EXPECT_TRUE(agrees(outcome.intensity("banana"), 0.6 / 4));
    EXPECT_TRUE(agrees(outcome.intensity("lid"), (1 - 0.6) / 2));
    EXPECT_TRUE(agrees(outcome.intensity("face"), 1.0 / 6));
    EXPECT_TRUE(agrees(outcome.intensity("far"), (1 - 0.8) / 2));
  }
}

TEST(NdGeometry, RaysCountWhereTheyLeaveUnlessIncoming) {
  const auto z_of = [](const std::string& words, double centre) {
    const Outcome outcome =
        run(beam(4) + nd_monitor("m", words + " list z", centre, "xwidth = 1\nyheight = 1\nzdepth = 1"),
            options(1));
    return outcome.events.at("m").at("z").at(0);
  };
  for (const std::string shape : {"sphere", "cylinder", "banana", "box"}) {
    EXPECT_NEAR(z_of(shape, 2), 0.5, 1e-12) << shape;
    EXPECT_NEAR(z_of(shape + " incoming", 2), -0.5, 1e-12) << shape;
    EXPECT_NEAR(z_of(shape + " incoming", 0.2), -0.2, 1e-12) << shape;
  }
}

TEST(NdGeometry, RayAlongABananasAxisMissesItAndFliesOn) {
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        run(beam(4, "vy = vz; vz = 0;") + nd_monitor("banana", "y", 0, "radius = 1\nyheight = 1") +
                nd_monitor("sphere", "y", 0, "radius = 0.1"),
            in_precision(precision, 10));
    EXPECT_EQ(outcome.rays("banana"), 0);
    EXPECT_EQ(outcome.rays("sphere"), 10);
  }
}

TEST(NdGeometry, AllShapesHonourGravity) {
  RunOptions falling = options(1);
  falling.gravity = true;
  const Outcome outcome =
      run(beam(20) + nd_monitor("flat", "parallel list y", 20) +
              nd_monitor("banana", "parallel list y", 0, "radius = 20\nyheight = 1") +
              nd_monitor("box", "parallel list y", 19.5, "xwidth = 1\nyheight = 1\nzdepth = 1") +
              nd_monitor("sphere", "parallel list y", 0, "radius = 20") +
              nd_monitor("low", "parallel y", 0, "radius = 20\nyheight = 0.1"),
          falling);
  for (const char* name : {"flat", "banana", "box", "sphere"}) {
    EXPECT_NEAR(outcome.events.at(name).at("y").at(0), -50.146e-3, 1e-6) << name;
  }
  EXPECT_EQ(outcome.rays("low"), 0);
}

TEST(NdGeometry, HeliumDetectsWhatItAbsorbs) {
  const double transmission = std::exp(-7.417 * 2 * 0.03 * 4);
  const Outcome outcome =
      run(beam(4) + nd_monitor("tube", "cylinder 3He_pressure=2", 1, "radius = 0.015\nyheight = 0.1") +
              nd_monitor("after", "", 2),
          options(10));
  EXPECT_NEAR(outcome.intensity("tube").value, 1 - transmission, 1e-8);
  EXPECT_NEAR(outcome.intensity("after").value, transmission, 1e-8);
}

}  // namespace
}  // namespace psim::test
