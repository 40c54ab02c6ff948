// These tests check Mirror, and guides that are not flat, against geometry and conservation laws.
#include "lib/components/catalogue.hpp"
#include "tests/components/guides/probes.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

constexpr const char* kPerfectWalls = "R0 = 1\nQc = 9\n";
constexpr const char* kPerfectSegments = "R0 = 1\nQcx = 9\nQcy = 9\n";
constexpr const char* kPerfectBender = "R0a = 1\nR0i = 1\nR0s = 1\nQca = 9\nQci = 9\nQcs = 9\n";

// Fills an entrance of 20 mm by 20 mm, with 130 m/s at y = 0.
std::string slow_filling_beam() {
  return beam(30,
              "x = 0.00999 * randpm1(); y = 0.00999 * randpm1(); vx = 0.7 * randpm1(); vy = 0.7 * randpm1(); "
              "vz = sqrt(130 * 130 - vx * vx - vy * vy - 2 * 9.81 * y);");
}

// Returns monitors whose sums any change to a ray would alter.
std::string fingerprints(double z) {
  return probe("weight", z, "1") + probe("place", z, "fabs(x + 2 * y + 0.003)") +
         probe("heading", z, "fabs(vx + 2 * vy + 0.3)") + probe("time", z, "t");
}

void expect_same_fingerprints(const Outcome& a, const Outcome& b, double tolerance) {
  for (const char* name : {"weight", "place", "heading", "time"}) {
    EXPECT_NEAR(a.intensity(name).value / b.intensity(name).value, 1, tolerance) << name;
  }
}

}  // namespace

TEST(ShapedGuides, LoseNoRayWhenPerfect) {
  const std::string ellipse =
      std::string(
          "l = 20\nxwidth = 0.02\nyheight = 0.02\nlinxw = 2\nloutxw = 2\nlinyh = 0.5\nloutyh = 0.5\n") +
      kPerfectWalls;
  const std::string segments = std::string("l = 20\nw1 = 0.02\nh1 = 0.02\nsegno = 40\n") + kPerfectSegments;
  const std::string bender =
      std::string("l = 20\nw = 0.02\nh = 0.02\nr = 1700\nk = 3\nd = 0\n") + kPerfectBender;
  const std::vector<std::pair<const char*, std::string>> guides = {
      {"Elliptic_guide_gravity", ellipse},
      {"Elliptic_guide_gravity", ellipse + "curvature = 500\n"},
      {"Guide_tapering", segments + "option = 'elliptical'\nlinw = 2\nloutw = 2\nlinh = 0.5\nlouth = 0.5\n"},
      {"Guide_tapering", segments + "option = 'straight'\ncurvature = 500\ncurvature_v = -900\n"},
      {"Guide_tapering", "l = 20\nw1 = 0.02\nh1 = 0.02\nsegno = 800\noption = 'straight'\ncurvature = 500\n" +
                             std::string(kPerfectSegments)},
      {"Bender", bender},
      {"Bender", bender + "rotated = [0, 0, 90]\n"},  // Gravity all but cancels the bend.
  };
  for (const auto& [type, keys] : guides) {
    for (const Precision precision : kBothPrecisions) {
      RunOptions run_options = in_precision(precision, 5000);
      run_options.gravity = true;
      const std::string exit =
          component("out", "Monitor", "at = [0, 0, 20]\nxwidth = 0.02001\nyheight = 0.02001");
      EXPECT_EQ(run(slow_filling_beam() + component("guide", type, keys) + exit, run_options).rays("out"),
                5000)
          << type << "\n"
          << keys;
    }
  }
}

TEST(ShapedGuides, AreTheFlatGuideWhenStraight) {
  const std::string coating = "R0 = 0.9\nW = 0.003\n";
  const std::string same = coating + "Qc = 0.002\nalpha = 50\nm = 2\nl = 20\n";
  const std::string pairs =
      coating + "Qcx = 0.002\nQcy = 0.002\nalphax = 50\nalphay = 50\nmx = 2\nmy = 2\nl = 20\n";
  const std::string size = "w1 = 0.02\nh1 = 0.02\n";
  for (const bool gravity : {false, true}) {
    const auto through = [&](const char* type, const std::string& keys) {
      return run_guide(slow_filling_beam() + component("guide", type, keys) + fingerprints(20.1), 2000,
                       gravity);
    };
    const Outcome flat = through("Guide", size + same);
    expect_same_fingerprints(through("Guide_simple", size + same), flat, 1e-12);
    expect_same_fingerprints(through("Guide_channeled", size + pairs), flat, 1e-12);
    expect_same_fingerprints(through("Guide_channeled", size + pairs + "nslit = '1'\n"), flat, 1e-10);
    expect_same_fingerprints(through("Guide_tapering", size + pairs + "option = 'straight'\n"), flat, 1e-10);
    // These two stray from a straight line by under a nanometre.
    expect_same_fingerprints(through("Guide_curved", size + same + "curvature = 1e12\n"), flat, 1e-6);
    const std::string ellipse = fmt::format(
        "xwidth = 0.02\nyheight = 0.02\nlinxw = 1e6\nloutxw = 1e6\nlinyh = 1e6\nloutyh = 1e6\nenableGravity "
        "= {:d}\n",
        gravity);
    expect_same_fingerprints(through("Elliptic_guide_gravity", ellipse + same), flat, 1e-6);
  }
}

TEST(GuideTapering, IsARowOfFlatGuides) {
  // The parabola x^2 = p (p / 4 + 22 - z) has its focus at z = 22.
  const double p = 2 * (std::hypot(22, 0.01) - 22);
  const std::string size = fmt::format("2 * sqrt({0} * ({0} / 4 + 22 - 2 * (i + ", p);
  const std::string row = fmt::format(
      "repeat = 10\nat = [0, 0, '2 * i']\nrelative = 'absolute'\nl = 2\nw1 = '{0}0)))'\nh1 = '{0}0)))'\nw2 = "
      "'{0}1)))'\nh2 = '{0}1)))'\nR0 = 0.9\nQc = 9\n",
      size);
  const std::string whole =
      "option = 'parabolical'\nsegno = 10\nl = 20\nw1 = 0.02\nh1 = 0.02\nloutw = 2\nlouth = 2\nR0 = 0.9\nQcx "
      "= 9\nQcy = 9\n";
  for (const bool gravity : {false, true}) {
    const auto through = [&](const char* type, const std::string& keys) {
      return run_guide(slow_filling_beam() + component("guide", type, keys) + fingerprints(20.1), 2000,
                       gravity);
    };
    expect_same_fingerprints(through("Guide_tapering", whole), through("Guide", row), 1e-6);
  }
}

TEST(Ellipses, ImageOneFocusOnTheOther) {
  // Each ray leaves the first focus, and is too steep to pass the exit without a reflection.
  const std::string from_focus =
      beam(4, "z = -1; vx = vz * (0.005 + 0.014 * rand01()) * (_uid % 2 ? 1 : -1);");
  const auto largest_miss_is_below = [&](const char* type, const std::string& keys,
                                         const std::string& limit) {
    return run_guide(from_focus + component("guide", type, "l = 10\n" + keys) +
                         probe("focused", 10.5, "fabs(x) < " + limit),
                     2000)
        .intensity("focused")
        .value;
  };
  const std::string smooth = "xwidth = 0.04\nyheight = 0.04\nlinxw = 1\nloutxw = 0.5\nenableGravity = 0\n";
  EXPECT_NEAR(largest_miss_is_below("Elliptic_guide_gravity", smooth + kPerfectWalls, "1e-12"), 1, 1e-9);
  // A flat segment of 1 mm blurs the image by its length times the angle.
  const std::string flat =
      "option = 'elliptical'\nw1 = 0.04\nh1 = 0.04\nlinw = 1\nloutw = 0.5\nsegno = 10000\n";
  EXPECT_NEAR(largest_miss_is_below("Guide_tapering", flat + kPerfectSegments, "2e-4"), 1, 1e-9);
}

TEST(EllipticGuide, ConservesEnergyUnderItsOwnGravity) {
  const std::string keys =
      "l = 20\nxwidth = 0.02\nyheight = 0.02\nlinxw = 2\nloutxw = 1\nlinyh = 0.5\nloutyh = 3\nrotated = "
      "[0.1, 0, 30]\nenableGravity = 1\n";
  const std::string check =
      "extend = 'double up = cos(0.1 * DEG2RAD) * (x / 2 + y * sqrt(0.75)) - z * sin(0.1 * DEG2RAD); "
      "if (fabs(vx * vx + vy * vy + vz * vz + 2 * 9.81 * up - 130 * 130) < 1e-6) ABSORB;'\n";
  const std::string source =
      beam(30, "vx = randpm1(); vy = randpm1(); vz = sqrt(130 * 130 - vx * vx - vy * vy);");
  const auto rays = [&](const std::string& script) {
    return run_guide(source + component("guide", "Elliptic_guide_gravity", keys + kPerfectWalls + script) +
                         component("out", "Monitor", "at = [0, 0, 20]\nxwidth = 1\nyheight = 1"),
                     5000)
        .rays("out");
  };
  EXPECT_EQ(rays(""), 5000);
  EXPECT_EQ(rays(check), 0);
}

TEST(EllipticGuide, TakesTheCoatingOfTheWallThatIsHit) {
  // The ray starts in the lower half, and meets the top at z = 1.5.
  const auto weight = [](const std::string& keys) {
    const std::string shape =
        "l = 2\nxwidth = 0.02\nyheight = 0.02\nlinxw = 1e6\nloutxw = 1e6\nlinyh = 1e6\nloutyh = 1e6\n";
    return run_guide(beam(4, "y = -0.005; vy = 0.01 * vz;") +
                     component("guide", "Elliptic_guide_gravity", shape + kPerfectWalls + keys) +
                     probe("end", 2, "1"))
        .intensity("end")
        .value;
  };
  EXPECT_NEAR(weight("mbottom = 0"), 1, 1e-12);
  EXPECT_EQ(weight("mtop = 0"), 0);
  EXPECT_NEAR(weight("mvaluestop = [0, 1]\nmvaluesbottom = [1, 0]"), 1, 1e-12);
  EXPECT_EQ(weight("mvaluestop = [0, 1]\nseglength = [1.6, 0.4]"), 0);
}

TEST(Bender, PassesGarlandsAsTheoryHasIt) {
  // With a black inner wall, rays survive within +-angle sqrt(1 - depth / w), where angle^2 = 2 w / r.
  const double angle = std::sqrt(2 * 0.02 / 400);
  const std::string filled = beam(4, fmt::format("x = 0.01 * randpm1(); vx = {} * vz * randpm1();", angle));
  const std::string keys = std::string("w = 0.02\nh = 1\nr = 400\nl = 20\nmi = 0\n") + kPerfectBender;
  for (const bool gravity : {false, true}) {
    EXPECT_TRUE(
        agrees(run_guide(filled + component("guide", "Bender", keys) + probe("end", 20, "1"), 50000, gravity)
                   .intensity("end"),
               2.0 / 3));
  }
}

TEST(CurvedGuides, CountTheReflectionsThatTheyWouldTrace) {
  // Gravity along the axis of the bend changes nothing in its plane, but makes psim trace each reflection.
  const std::string fan = beam(4, "x = 0.02 * randpm1(); vx = 30 * randpm1();");
  const std::string prints = probe("weight", 3, "1") + probe("place", 3, "fabs(x + 0.003)") +
                             probe("heading", 3, "fabs(vx + 3)") + probe("time", 3, "t");
  for (const std::string& guide :
       {component("guide", "Bender", "w = 0.04\nh = 1\nr = 20\nl = 2\nk = 4\nma = 6\nmi = 5\nR0i = 0.9"),
        component("guide", "Guide_curved",
                  "w1 = 0.04\nh1 = 1\ncurvature = -90\nl = 2\nm = 5\nextend = 'p *= SCATTERED + z;'")}) {
    const std::string toml = fmt::format("{}{}{}", fan, guide, prints);
    expect_same_fingerprints(run_guide(toml, 2000, true), run_guide(toml, 2000), 1e-9);
  }
}

TEST(GuideCurved, DeliversRaysToTheEndOfItsArc) {
  for (const double radius : {10.0, -10.0}) {
    const double angle = 5 / radius;
    const std::string exit =
        fmt::format("at = [{}, 0, {}]\nrotated = [0, {}, 0]\nxwidth = 0.020001\nyheight = 0.020001",
                    radius * (1 - std::cos(angle)), radius * std::sin(angle), angle / kernel::kDegree);
    const std::string keys =
        fmt::format("w1 = 0.02\nh1 = 0.02\nl = 5\ncurvature = {}\n{}", radius, kPerfectWalls);
    EXPECT_EQ(run_guide(slow_filling_beam() + component("guide", "Guide_curved", keys) +
                            component("out", "Monitor", exit),
                        2000)
                  .rays("out"),
              2000);
  }
}

TEST(Mirror, SharesRaysBetweenReflectionAndTransmission) {
  const double reflectivity = supermirror(4 * kernel::kPi * std::sin(0.01) / 3, 0.99, 0.021, 6.07, 2, 0.003);
  // Rays meet both faces, and half of them pass above the plate.
  const std::string crossing = beam(3,
                                    "double side = _uid % 2 ? 1 : -1; x = 0.01 * side; vx = -side * vz * "
                                    "sin(0.01); vz *= cos(0.01); y = 0.2 * rand01();");
  for (const int transmit : {0, 1}) {
    const std::string keys = fmt::format(
        "at = [0, 0, 2]\nrotated = [0, 90, 0]\nxwidth = 2\nyheight = 0.1\ntransmit = {}", transmit);
    const Outcome outcome = run_guide(crossing + component("plate", "Mirror", keys) +
                                          probe("reflected", 3, "(x > 0) == _uid % 2") + probe("all", 3, "1"),
                                      50000);
    EXPECT_TRUE(agrees(outcome.intensity("reflected"), reflectivity / 2));
    EXPECT_TRUE(agrees(outcome.intensity("all"), transmit != 0 ? 1 : (1 + reflectivity) / 2));
  }
}

TEST(Mirror, ThrowsAFallingRayBackUp) {
  const std::string floor =
      "at = [0, -0.01, 10]\nrotated = [90, 0, 0]\nxwidth = 1\nyheight = 20\ncenter = 1\nR0 = 1";
  const double back_on_top = 2 * std::sqrt(2 * 0.01 / 9.81) * speed_of(20);
  const Outcome outcome = run_guide(
      beam(20) + component("floor", "Mirror", floor) + probe("height", back_on_top, "y + 1"), 100, true);
  EXPECT_NEAR(outcome.intensity("height").value, 1, 1e-12);
}

using GuideFiles = WithDataFolder;

TEST_F(GuideFiles, MirrorReadsItsReflectivity) {
  folder.write("plate.rfl", "0 1\n8 0\n");
  const Outcome outcome =
      run(beam(2) +
              component("plate", "Mirror", "at = [0, 0, 1]\nxwidth = 1\nyheight = 1\nreflect = 'plate.rfl'") +
              component("back", "Monitor", "at = [0, 0, -1]"),
          finding_files(options(100)));
  EXPECT_NEAR(outcome.intensity("back").value, 1 - 2 * kernel::kPi / 8, 1e-7);
}

TEST_F(GuideFiles, ATableIsNeverSwitchedOffInSilence) {
  folder.write("half.rfl", "0 0.5\n1 0.5\n");
  const auto one_bounce = [](const char* type, const std::string& keys) {
    return beam(4, "vx = 0.02 * vz;") +
           component("guide", type, "w1 = 0.03\nh1 = 0.03\nl = 2\nreflect = 'half.rfl'\n" + keys) +
           component("out", "Monitor", "at = [0, 0, 2]");
  };
  const RunOptions few = finding_files(options(10));
  for (const char* keys : {"R0 = 0", "Qc = 0"}) {
    EXPECT_NEAR(run(one_bounce("Guide", keys), few).intensity("out").value, 0.5, 1e-12) << keys;
  }
  for (const auto& [type, keys] : {std::pair{"Guide", "m = 0"},
                                   {"Guide_gravity", "m = 0"},
                                   {"Guide_gravity", "R0 = 0"},
                                   {"Guide_gravity", "Qc = 0"}}) {
    EXPECT_THAT(warnings_about(one_bounce(type, keys), few), ::testing::HasSubstr("whatever the table says"));
    EXPECT_EQ(run(one_bounce(type, keys), few).rays("out"), 0) << type << ": " << keys;
  }
  EXPECT_EQ(warnings_about(one_bounce("Guide_gravity", "mtop = 0"), few), "");
}

TEST(Supermirrors, ObjectToAReflectivityAbove1) {
  for (const char* type : {"Guide", "Guide_simple", "Guide_channeled", "Guide_gravity", "Guide_curved",
                           "Guide_tapering", "Elliptic_guide_gravity", "Mirror", "FermiChopper", "Bender"}) {
    const std::string key = type == std::string("Bender") ? "R0i = 99" : "R0 = 99";
    const std::string toml =
        beam(4) + component("part", type, std::string(Catalogue::built_in().find(type)->example) + key);
    EXPECT_THAT(refusal(toml), ::testing::HasSubstr(key + ": a reflectivity above 1")) << type;
    const std::string warnings = warnings_about(kInMcStasDialect + toml);
    EXPECT_THAT(warnings, ::testing::HasSubstr("above 1")) << type;
    EXPECT_EQ(warnings.find("above 1"), warnings.rfind("above 1")) << warnings;
  }
}

TEST_F(GuideFiles, SegmentsAbsorbOnTheirSteps) {
  folder.write("steps.txt",
               "\xEF\xBB\xBFsteps\r\n\r\nh1 h2 w1 w2\r\n0.02\t0.02 0.02 0.02\r\n0.02 0.02 0.005 0.02\r\n0.01 "
               "0.02 0.02 0.02\r\n\r\n");
  const Outcome outcome = run(beam(2, "x = 0.01 * randpm1(); y = 0.01 * randpm1();") +
                                  component("guide", "Guide_tapering", "option = 'file=steps.txt'\nl = 3") +
                                  component("out", "Monitor", "at = [0, 0, 3]"),
                              finding_files());
  EXPECT_TRUE(agrees(outcome.intensity("out"), 1.0 / 8));
}

TEST_F(GuideFiles, ImpossibleGuidesAreRefused) {
  folder.write("short.txt", "a\nb\nc\n0.02 0.02 0.02\n");
  folder.write("bare.txt", "1 1 1 1\n1 1 1 1\n1 1 1 1\n1 1 1 1\n");
  const auto expect_refusal = [&](const char* type, const std::string& keys, const char* words) {
    const std::string message =
        refusal(beam(2) + component("guide", type, "l = 2\n" + keys), finding_files());
    EXPECT_NE(message.find(words), std::string::npos) << message;
  };
  const std::string size = "w1 = 0.02\nh1 = 0.02\n";
  expect_refusal("Guide_tapering", "option = 'file=short.txt'", "short.txt:4");
  expect_refusal("Guide_tapering", "option = 'file=bare.txt'", "first three lines");
  expect_refusal("Guide_tapering", size + "option = 'eliptical'", "'elliptical'");
  expect_refusal("Guide_tapering", size + "option = 'parabolical'\nlinw = 1\nloutw = 1", "one focus");
  expect_refusal("Guide_tapering", size + "option = 'elliptical'\nlinw = 1\nloutw = -1", "walls meet");
  expect_refusal("Guide_curved", size + "curvature = 0", "this is the radius");
  expect_refusal("Bender", "w = 0.02\nh = 0.02\nr = -100", "bend the other way");
  expect_refusal("Bender", "w = 0.02\nh = 0.02\nr = 100\nk = 30", "no room");
  const std::string ellipse = "xwidth = 0.02\nyheight = 0.02\n";
  expect_refusal("Elliptic_guide_gravity", ellipse + "loutxw = -1", "beyond the tip");
  expect_refusal("Elliptic_guide_gravity", ellipse + "mvaluestop = [1, 2]\nmvaluesleft = [1]",
                 "1 values for 2");
  expect_refusal("Elliptic_guide_gravity", ellipse + "mvaluestop = [1, 2]\nseglength = [1, 0.5]",
                 "add up to 1.5 m");
  expect_refusal("Elliptic_guide_gravity", ellipse + "mvaluestop = [1, 2]\nnSegments = 1e9", "has 2 values");
  expect_refusal("Guide_tapering", size + "option = 'parabolical'\nlinw = -3\nloutw = 1", "one focus");
}

TEST(Bender, BlamesTheParameterThatBendsItTooFar) {
  RunOptions falling = options();
  falling.gravity = true;
  for (const std::string key : {"Win = 4", "l = 4"}) {
    EXPECT_THAT(refusal(component("bender", "Bender", "w = 0.03\nh = 0.03\nr = 1\n" + key), falling),
                ::testing::HasSubstr(key + ": under gravity"));
  }
}

TEST(EllipticGuideGravity, WarnsOfSegmentsWithoutCoatings) {
  const std::string keys(Catalogue::built_in().find("Elliptic_guide_gravity")->example);
  EXPECT_THAT(warnings_about(component("guide", "Elliptic_guide_gravity", keys + "seglength = [1, 1]")),
              ::testing::HasSubstr("seglength has no effect"));
}

}  // namespace psim::test
