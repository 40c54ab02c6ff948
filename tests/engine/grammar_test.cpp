// One table of instruments with analytic answers tests both modes and, by PSIM_TEST_BACKEND, both backends.
#include <cmath>

#include "tests/support/run.hpp"

namespace psim::test {

struct GrammarCase {
  std::string name;
  std::string components;                  // They follow a uniform square beam, 1 m wide, of intensity 1.
  std::map<std::string, double> expected;  // This gives each monitor's intensity.
  std::map<std::string, double> rays_per_source = {};
};

namespace {

std::string arm(const std::string& name, const std::string& keys) { return component(name, "Arm", keys); }

std::string screen(const std::string& name, const std::string& keys = "") {
  return component(name, "Monitor", "xwidth = 100\nyheight = 100\n" + keys);
}

// Passes a quarter of the beam.
std::string strip(const std::string& name, double xmin, const std::string& keys) {
  return component(name, "Slit",
                   "xmin = " + std::to_string(xmin) + "\nxmax = " + std::to_string(xmin + 0.25) +
                       "\nyheight = 2\n" + keys);
}

std::vector<GrammarCase> grammar_cases() {
  const std::string ahead = "at = [0, 0, 1]\n";
  const std::string grouped = "group = 'g'\n";
  const std::string pair = strip("a", -0.5, ahead + grouped) + strip("b", 0, grouped);
  const std::string out = screen("out", ahead);
  return {
      {"WhenSkips", strip("a", 0, ahead + "when = 'y > 0'") + out, {{"out", 0.5 + 0.125}}},
      {"ConstantWhen",
       strip("a", 0, ahead + "when = 'on'") + strip("b", 0.3, "when = '!on'") + out,
       {{"out", 0.25}}},
      {"WhenSeesTheLocalFrame", screen("a", "at = [0.25, 0, 1]\nwhen = 'x > 0'"), {{"a", 0.25}}},
      {"WhenSeesTheLastScattered",
       component("a", "Monitor", ahead + "xwidth = 0.5\nyheight = 2") + arm("between", "") +
           screen("skipped", "when = 'x > 9'") + screen("out", ahead + "when = 'SCATTERED'"),
       {{"out", 0.5}}},
      {"ExtendSeesSurvivorsAndParameters",
       strip("a", 0, ahead + "extend = 'p *= yheight + SCATTERED;'") + out,
       {{"out", 0.75}}},
      {"ExtendAbsorbs", arm("a", "extend = 'if (rand01() < 0.3) ABSORB;'") + out, {{"out", 0.7}}},
      {"ExtendSeesItsRepeat",
       arm("a", "repeat = 3\nextend = 'n += i + 1;'") + screen("out", ahead + "when = 'n == 6'"),
       {{"out", 1}}},
      {"RestoreKeepsUservars",
       screen("a", "at = [0, 0, 5]\nrestore_neutron = 1\nextend = 'n = z + 7; p = 0; ABSORB;'") +
           screen("out", "at = [0, 0, -4]\nwhen = 'n == 7 && t == 0'"),
       {{"a", 1}, {"out", 1}}},
      {"RestoringMonitorBehindTheRay",
       screen("a", "at = [0, 0, -1]\nrestore_neutron = 1") + screen("out", "at = [0, 0, 2]"),
       {{"a", 0}, {"out", 1}}},
      {"Group", pair + out, {{"out", 0.5}}},
      {"GroupEndsTheChain",
       screen("a", ahead + grouped + "when = 'x > 0'") + screen("b", grouped),
       {{"a", 0.5}, {"b", 0.5}}},
      {"GroupMembersInOtherFrames",
       strip("a", -0.5, ahead + grouped) +
           strip("b", 0, "at = [0, 0, -0.5]\nrotated = [0, 0, 90]\n" + grouped) +
           component("out", "Monitor",
                     "at = [0, 0, 2]\nrelative = 'absolute'\nxmin = -1\nxmax = -0.25\nyheight = 2") +
           screen("all", ahead),
       {{"out", 0.25}, {"all", 0.25 + 0.75 * 0.25}}},
      {"GroupMemberTakesAndAbsorbs",
       strip("a", 0, ahead + grouped + "extend = 'ABSORB;'") + screen("b", grouped) + out,
       {{"b", 0.75}, {"out", 0.75}}},
      {"GroupMemberHandsOnRestored",
       strip("a", 0, ahead + grouped + "extend = 'SCATTERED = 0; p *= 9;'") + screen("b", grouped),
       {{"b", 1}}},
      {"WhenWithGroup",
       screen("first", ahead) + strip("a", -0.5, ahead + grouped + "when = 'y > 0'") +
           strip("b", 0, grouped + "when = 'on'") + out,
       {{"out", 0.375}}},
      {"Split", arm("a", "split = 7") + out, {{"out", 1}}, {{"out", 7}}},
      {"NestedSplits",
       arm("a", "split = 3\nextend = 'if (rand01() < 0.5) ABSORB;'") + screen("b", ahead) +
           screen("out", ahead + "split = 4"),
       {{"b", 0.5}, {"out", 0.5}},
       {{"b", 1.5}, {"out", 6}}},
      {"SplitWithGroup",
       strip("a", -0.5, ahead + grouped + "split = 5") + strip("b", 0, grouped) + out,
       {{"out", 0.5}},
       {{"out", 2.5}}},
      {"AutomaticSplit",
       component("a", "Slit", ahead + "xwidth = 0.4\nyheight = 2") + screen("out", ahead + "split = 'auto'"),
       {{"out", 0.4}}},
      {"FivePasses",
       arm("a", "extend = 'p *= 0.9;'\njump = { to = 'a', iterate = 5 }") + out,
       {{"out", 0.59049}},
       {{"out", 1}}},
      {"NestedLoops",
       arm("a", "") + arm("b", "extend = 'n++;'\njump = { to = 'myself', iterate = 3 }") +
           arm("c", "jump = { to = 'a', iterate = 4 }") + screen("out", ahead + "when = 'n == 12'"),
       {{"out", 1}}},
      {"JumpOnACondition",
       screen("a", "jump = { to = 'a', when = 'rand01() < 0.5' }") + out,
       {{"a", 2}, {"out", 1}}},
      {"JumpKeepsLocalCoordinates",
       arm("a", "jump = { to = 'c', when = 'y > 0' }") + screen("b", ahead) + arm("c", "at = [5, 0, 1]") +
           component("out", "Monitor", ahead + "xwidth = 2\nyheight = 2"),
       {{"b", 0.5}, {"out", 0.5}}},
      {"JumpForwardAcrossACut",
       arm("a", "jump = { to = 'out', when = 'x > 0' }") + screen("b", ahead + "split = 4") + out,
       {{"b", 0.5}, {"out", 1}},
       {{"b", 2}, {"out", 2.5}}},
      {"JumpBackAcrossACut",
       screen("a") + arm("b", "split = 4\nextend = 'p *= 0.5;'") +
           arm("c", "jump = { to = 'a', iterate = 3 }") + screen("out", ahead + "split = 2"),
       {{"a", 1.75}, {"out", 0.125}},
       {{"a", 9}, {"out", 8}}},
      {"JumpOntoASplit",
       arm("a", "jump = { to = 'out', when = 'on' }") + strip("b", 0, ahead) + screen("out", "split = 3"),
       {{"out", 1}},
       {{"out", 3}}},
      {"FewSurviveALongChain",
       component("a", "Slit", ahead + "xwidth = 0.1\nyheight = 0.5") +
           component("g", "Guide", "repeat = 30\n" + ahead + "w1 = 2\nh1 = 2\nl = 1") +
           screen("out", "at = [0, 0, 2]"),
       {{"out", 0.05}}},
      {"RareCostlyBranch",
       component("a", "Incoherent",
                 "repeat = 8\n" + ahead +
                     "when = 'x > 0.4'\nxwidth = 2\nyheight = 2\nzdepth = 0.01\n"
                     "sigma_inc = 0\nsigma_abs = 0.1\nVc = 1\np_interact = 0") +
           out,
       {{"out", 0.9 + 0.1 * std::exp(-8 * 0.1 * 2200 / (3956.034 / 2))}}},
      {"CpuBetweenTwoSections",
       strip("a", 0, ahead + "extend = 'n = 2;'") +
           screen("b", ahead + "device = 'cpu'\nextend = 'p *= n++;'") +
           screen("out", ahead + "when = 'n == 3'"),
       {{"b", 0.25}, {"out", 0.5}}},
      {"CpuInAGroup",
       strip("a", -0.5, ahead + grouped) + strip("b", 0, grouped + "device = 'cpu'") +
           strip("c", 0.25, grouped) + out,
       {{"out", 0.75}}},
      {"CpuSplitsInALoop",
       screen("a") + screen("b", "device = 'cpu'\nsplit = 3") + arm("c", "jump = { to = 'a', iterate = 2 }") +
           screen("out", ahead + "device = 'cpu'"),
       {{"a", 2}, {"b", 2}, {"out", 1}},
       {{"a", 4}, {"b", 6}, {"out", 3}}},
  };
}

std::string instrument_of(const GrammarCase& grammar) {
  return "[instrument]\nuservars = ['n']\n[parameters]\non = 1\n" +
         beam(2, "x = rand01() - 0.5; y = rand01() - 0.5;") + grammar.components;
}

RunOptions in_mode(Mode mode) {
  RunOptions run_options = options(40000);
  run_options.mode = mode;
  run_options.losses = true;
  return run_options;
}

}  // namespace

class Grammar : public ::testing::TestWithParam<std::tuple<GrammarCase, Mode>> {};

TEST_P(Grammar, GivesTheAnalyticAnswer) {
  const auto& [grammar, mode] = GetParam();
  const std::string toml = instrument_of(grammar);
  if (mode == Mode::kFused && toml.find("device") != std::string::npos) {
    EXPECT_NE(refusal(toml, in_mode(mode)).find("--mode fused cannot move rays to the CPU"),
              std::string::npos);
    return;
  }
  const Outcome outcome = run(toml, in_mode(mode));
  EXPECT_EQ(outcome.mode, mode);
  for (const auto& [monitor, intensity] : grammar.expected)
    EXPECT_TRUE(agrees(outcome.intensity(monitor), intensity)) << monitor;
  for (const auto& [monitor, share] : grammar.rays_per_source) {
    // No source ray gives more than twice the mean, so the mean bounds the standard deviation.
    const double sources = 40000;
    EXPECT_NEAR(static_cast<double>(outcome.rays(monitor)) / sources, share, 4.5 * share / std::sqrt(sources))
        << monitor;
  }

  // Every way of running draws the same random numbers.
  RunOptions plain = in_mode(Mode::kAuto);
  plain.backend = Backend::kCpu;
  plain.threads = 1;
  const Outcome expected = run(toml, plain);
  EXPECT_TRUE(same_results(outcome, expected));
  for (const ComponentResult& link : expected.components) {
    EXPECT_EQ(outcome.component(link.name).rays_entering, link.rays_entering) << link.name;
    EXPECT_NEAR(outcome.component(link.name).intensity_entering, link.intensity_entering, 1e-10) << link.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Table, Grammar,
                         ::testing::Combine(::testing::ValuesIn(grammar_cases()),
                                            ::testing::Values(Mode::kFused, Mode::kFunnel)),
                         [](const auto& test) {
                           return std::get<0>(test.param).name + "_" + name_of(std::get<1>(test.param));
                         });

TEST(AllowBackprop, LeavesTheNextConditionAndJumpsAsTheyAre) {
  const auto intensity = [](const std::string& slit_keys, const std::string& monitor_keys) {
    return run(beam(2) +
               component("slit", "Slit",
                         "at = [0, 0, 1]\nradius = 1\nextend = 'ALLOW_BACKPROP;'\n" + slit_keys) +
               component("out", "Monitor", "at = [0, 0, -0.5]\n" + monitor_keys))
        .intensity("out");
  };
  EXPECT_TRUE(agrees(intensity("", "when = 'SCATTERED'"), 1));
  EXPECT_TRUE(agrees(intensity("", "when = 'z > 0.1'"), 1));
  EXPECT_TRUE(agrees(intensity("", "when = 'rand01() < 0.5'"), 0.5));
  EXPECT_TRUE(agrees(intensity("", "when = 'rand01() < 0.5'\nsplit = 3"), 0.5));
  EXPECT_TRUE(agrees(intensity("jump = { to = 'out', when = '1' }", ""), 1));
}

}  // namespace psim::test
