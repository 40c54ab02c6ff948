#include "lib/chain/build.hpp"

#include <gmock/gmock.h>

#include "lib/formats/toml/reader.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

Chain chain_of(const std::string& toml, const RunOptions& run_options = options()) {
  return build_chain(parse_toml_instrument(toml, "test.toml"), run_options);
}

void expect_near(const Vector& found, const Vector& expected) {
  EXPECT_LT(length(found - expected), 1e-12) << found.x << ' ' << found.y << ' ' << found.z;
}

}  // namespace

TEST(Frames, FollowTheirReferences) {
  const Chain chain =
      chain_of(component("a", "Arm", "at = [0, 0, 1]\nrotated = [0, 90, 0]") +
               component("b", "Arm", "at = [0, 0, 2]") +
               component("c", "Arm", "at = [0, 0, 3]\nrelative = 'a'\nrotated_relative = 'absolute'") +
               component("d", "Arm", "at = [0, 0, 1]") +
               component("e", "Arm", "at = [1, 2, 3]\nrelative = 'absolute'"));
  expect_near(chain.instances[1].placement.origin, {2, 0, 1});
  expect_near(chain.instances[3].placement.origin, {3, 0, 2});
  expect_near(chain.instances[4].placement.origin, {1, 2, 3});
}

TEST(Frames, TurnAboutXThenTheNewYThenTheNewZ) {
  const Rotation turned =
      chain_of(component("a", "Arm", "rotated = [90, 90, 90]")).instances[0].placement.rotation;
  expect_near(turned.x, {0, 0, 1});
  expect_near(turned.y, {0, -1, 0});
  expect_near(turned.z, {1, 0, 0});
}

TEST(Frames, CarryPositionVelocityAndSpin) {
  for (const char* turn : {"[0, 0, 0]", "[0, 35, 0]", "[10, 20, 30]", "[180, 0, 0]"}) {
    const std::string toml =
        beam(2, "x = 1; y = 2; sx = 0.6; sy = 0.8;") +
        component("there", "Arm", "at = [3, 4, 5]\nextend = 't = t;'\nrotated = " + std::string(turn)) +
        component("back", "Monitor",
                  "relative = 'absolute'\nxwidth = 9\nyheight = 9\n"
                  "when = 'fabs(x - 1) + fabs(y - 2) + fabs(vx) + fabs(sx - 0.6) + fabs(sy - 0.8) < 1e-9'");
    EXPECT_EQ(run(toml, options(10)).rays("back"), 10) << turn;
  }
  const std::string turned =
      beam(2, "sz = 1;") +
      component("seen", "Monitor", "rotated = [0, 30, 0]\nwhen = 'fabs(sx + 0.5) < 1e-12'");
  EXPECT_EQ(run(turned, options(10)).rays("seen"), 10);
}

TEST(Repeat, NumbersItsInstancesAndNamesTheLast) {
  const Chain chain =
      chain_of("[parameters]\nn = 3\n" + component("step", "Arm", "repeat = 'n'\nat = [0, 0, 'i + 1']") +
               component("none", "Arm", "repeat = 0") + component("a", "Arm", "relative = 'step_1'") +
               component("b", "Arm", "relative = 'step'"));
  ASSERT_EQ(chain.size(), 5);
  EXPECT_EQ(chain.instances[2].name, "step_2");
  EXPECT_EQ(chain.instances[3].placement.origin.z, 3);
  EXPECT_EQ(chain.instances[4].placement.origin.z, 6);
}

TEST(Variables, ComeInAnyOrderAndMixWithSetup) {
  const std::string toml =
      "[instrument]\nsetup = 'double twice = 2 * half; double cube(double u) { return u * u * u; }'\n"
      "[parameters]\nbase = 1\n[variables]\nlast = 'cube(twice)'\nhalf = 'three / 2 * base'\nthree = '3'\n" +
      component("a", "Arm", "at = [0, 'half', 'last']");
  expect_near(chain_of(toml).instances[0].placement.origin, {0, 1.5, 27});
  expect_near(chain_of(toml, options(1, {{"base", "+2e0"}})).instances[0].placement.origin, {0, 3, 216});
}

TEST(Ncount, ComesFromTheCommandLineThenTheScript) {
  const std::string toml = "[instrument]\nsetup = 'mcset_ncount(500);'\n" + beam(2, "p = mcget_ncount();") +
                           component("all", "Monitor");
  RunOptions unset = options();
  unset.ncount.reset();
  EXPECT_TRUE(agrees(run(toml, unset).intensity("all"), 500 * 500));
  EXPECT_TRUE(agrees(run(toml, options(20)).intensity("all"), 20 * 20));
}

TEST(BadInput, NamesPlaceValueAndRemedy) {
  struct Case {
    std::string toml;
    std::vector<std::string> parts;
    std::vector<Assignment> assignments = {};
  };
  const auto slit = [](const std::string& keys) { return component("s", "Slit", keys); };
  const auto arm = [](const std::string& name, const std::string& keys = "") {
    return component(name, "Arm", keys);
  };
  const std::string limited = "[parameters]\nwidth = { default = 1, min = 0, max = 2 }\n" + arm("a");
  const std::vector<Case> cases = {
      {slit("radus = 1"), {"test.toml:4: component 's'", "'radus'", "Did you mean 'radius'?"}},
      {slit("radius = 1\nrelativ = 'absolute'"), {"test.toml:5", "Did you mean 'relative'?"}},
      {slit("radius = -1"), {"test.toml:4", "radius = -1", "not negative"}},
      {slit("radius = 'sqrt(-1)'"), {"test.toml:4", "sqrt(-1)", "NaN"}},
      {slit("radius = 1\nat = [0, 0, '1 / 0.0']"), {"test.toml:5", "inf", "finite"}},
      {component("s", "Slot"), {"test.toml:3", "'Slot'", "Did you mean 'Slit'?"}},
      {component("g", "Guide", "w1 = 1\nh1 = 1"), {"test.toml:1", "needs the parameter 'l'"}},
      {component("m", "L_monitor", "Lmin = 1\nLmax = 2\nnL = 2.5"),
       {"test.toml:6", "nL = 2.5", "whole number"}},
      {component("title", "Monitor"), {"test.toml:1", "title"}},
      {arm("sample") + arm("b", "relative = 'sampel'"), {"test.toml:8", "Did you mean 'sample'?"}},
      {arm("a", "relative = 'b'") + arm("b", "relative = 'a'"), {"test.toml:4", "cycle"}},
      {arm("a") + arm("a"), {"test.toml:5", "taken by the component on line 1"}},
      {arm("a", "repeat = 2") + arm("a_1"), {"'a_1' is taken"}},
      {arm("a", "repeat = 1e9"), {"test.toml:4", "repeat = 1000000000", "from 0 to"}},
      {arm("a", "split = 0"), {"test.toml:4", "split = 0"}},
      {arm("a", "split = 1e5\nrepeat = 2"), {"component 'a_1'", "Split less"}},
      {arm("a", "group = 'g'") + arm("b") + arm("c", "group = 'g'"), {"component 'c'", "'b' stands between"}},
      {arm("a", "group = 'g'") + arm("b", "group = 'g'\nsplit = 2"),
       {"test.toml:9", "only the first member"}},
      {arm("a", "jump = { to = 'next', iterate = 2 }"), {"test.toml:4", "no next component"}},
      {"[variables]\na = 'b'\nb = 'c + 1'\nc = 'a'\n" + arm("x"), {"test.toml:2", "a -> b -> c -> a"}},
      {limited, {"no parameter 'widht'", "Did you mean 'width'?"}, {{"widht", "1"}}},
      {limited, {"test.toml:2", "width = 3", "at most 2"}, {{"width", "3"}}},
      {limited, {"width=1,5", "finite number"}, {{"width", "1,5"}}},
      {limited, {"width=nan", "finite number"}, {{"width", "nan"}}},
      {limited, {"width=+-1", "finite number"}, {{"width", "+-1"}}},
  };
  for (const Case& bad : cases) {
    const std::string message = refusal(bad.toml, options(1, bad.assignments));
    for (const std::string& part : bad.parts) EXPECT_THAT(message, ::testing::HasSubstr(part)) << bad.toml;
  }
}

}  // namespace psim::test
