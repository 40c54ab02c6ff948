// In McStas's dialect, psim says where the parameters meet a known difference from McStas, and only there.
#include "tests/components/warnings.hpp"

#include "lib/components/catalogue.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Notices, NameTheDifferencesThatTheParametersMeet) {
  struct Case {
    std::string type, common, plain, differing, words;
  };
  const std::string guide = "w1 = 0.1\nh1 = 0.1\nl = 1\n", screen = "xwidth = 1\nyheight = 1\n";
  const Case cases[] = {
      {"Source_simple", "lambda0 = 4\ntarget_index = 1\n", "", "rotated = [0, 5, 0]", "target off its axis"},
      {"Source_div", screen + "lambda0 = 4\nfocus_aw = 1\n", "focus_ah = 1", "focus_ah = 30", "brilliance"},
      {"Source_4PI", "lambda0 = 4\n", "radius = 0", "radius = 0.1", "from its centre"},
      {"Guide_gravity", guide, "nu = 100", "nu = -100", "negative nu"},
      {"Guide", guide, "W = 0\nalpha = 0", "W = 0", "W = 0"},
      {"Guide_curved", guide, "curvature = 100", "curvature = -100", "through its walls"},
      {"Vertical_T0a", "len = 0.4\nw1 = 0.08\nnu = 60\ntc = 0\nymin = -0.1\nymax = 0.1\n", "w2 = 0.08",
       "w2 = 0.1", "slot"},
      {"Monochromator_flat", "zwidth = 0.1\nyheight = 0.1\n", "", "mosaich = 50", "mosaich and mosaicv"},
      {"Pol_SF_ideal", "", "ny = 1", "ny = 2", "normalise"},
      {"Monitor_nD", screen, "options = 'x'", "options = 'x slit'", "'slit'"},
      {"Monitor_nD", screen, "options = 'x'", "options = 'x signal=t'", "'signal'"},
      {"Monitor_nD", screen, "options = 'x bins=1'", "options = 'x bins=1 limits=[0 1]'", "one bin"},
      {"Monitor_nD", screen, "options = 'x list all'", "options = 'x list=100'", "ends a list"},
      {"Monitor_nD", screen, "options = 'lambda'", "options = 'v'", "default limits"},
      {"Monitor_nD", screen, "options = 'x min=0 max=1'", "options = 'x min=0 y'", "'min'"},
      {"Monitor_nD", "radius = 1\n", "options = 'th limits=[0 90]'", "options = 'th limits=[90 270]'",
       "180 degrees"},
  };
  for (const Case& one : cases) {
    const auto printed = [&](const std::string& dialect, const std::string& keys) {
      return warnings_about(dialect + beam(0.2) + component("part", one.type, one.common + keys + '\n') +
                            component("target", "Arm", "at = [0, 0, 1]\nrelative = 'absolute'"));
    };
    EXPECT_THAT(printed(kInMcStasDialect, one.differing),
                ::testing::AllOf(HasSubstr("McStas 3.7"), HasSubstr(one.words)));
    EXPECT_THAT(printed(kInMcStasDialect, one.plain), Not(HasSubstr("McStas"))) << one.words;
    EXPECT_THAT(printed("", one.differing), Not(HasSubstr("McStas"))) << one.words;
  }
  EXPECT_THAT(warnings_about(kInMcStasDialect + component("part", "Diaphragm", "radius = 1")),
              HasSubstr("does nothing"));
}

TEST(Notices, NameTheDifferencesThatTheBeamMeets) {
  const auto printed = [](const std::string& script, const std::string& type, const std::string& keys) {
    return warnings_about(kInMcStasDialect + beam(4, script) + component("slit", "Slit", "radius = 1") +
                          component("part", type, "at = [0, 0, 1]\n" + keys));
  };
  const std::string source(Catalogue::built_in().at("Source_Maxwell_3").example);
  EXPECT_THAT(printed("p *= 2;", "Source_Maxwell_3", source), HasSubstr("multiplies the weight"));
  EXPECT_EQ(printed("", "Source_Maxwell_3", source), "");
  const std::string crystal = "zwidth = 0.1\nyheight = 0.1\n";
  EXPECT_THAT(printed("", "Monochromator_flat", crystal + "rotated = [0, 85, 0]"), HasSubstr("above 80"));
  EXPECT_EQ(printed("", "Monochromator_flat", crystal + "rotated = [0, 75, 0]"), "");
  EXPECT_THAT(printed("", "Cyl_monitor", "radius = 2\nyheight = 1"), HasSubstr("by a lid"));
}

TEST(Notices, NameARestoringMonitorAtWhichMcStasAbsorbsRays) {
  const auto printed = [](const std::string& script, const std::string& keys) {
    return warnings_about(kInMcStasDialect + beam(4, script) + component("first", "PSD_monitor", keys) +
                          component("later", "PSD_monitor_4PI", "radius = 5"));
  };
  const std::string restoring = "restore_neutron = 1\n", backward = "if (_uid % 2) vz = -vz;";
  EXPECT_THAT(printed(backward, restoring + "at = [0, 0, 1]"), HasSubstr("restore_neutron"));
  EXPECT_THAT(printed("", restoring + "at = [0, 0, -1]"), HasSubstr("restore_neutron"));
  EXPECT_EQ(printed("", restoring + "at = [0, 0, 1]"), "");
  EXPECT_EQ(printed(backward, "at = [0, 0, 1]"), "");
}

}  // namespace
}  // namespace psim::test
