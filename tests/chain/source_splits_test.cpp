#include "tests/formats/mcstas/instr_text.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

// This source emits pi / 1250 neutrons a second.
const std::string kSplitSource =
    "COMPONENT s = Source_simple(radius=.01, dist=1, focus_xw=.01, focus_yh=.01, lambda0=5, dlambda=4) AT "
    "(0, 0, 0) ABSOLUTE\n";
const std::string kSplitArm = "SPLIT 10 COMPONENT a = Arm() AT (0, 0, 0) ABSOLUTE ";

std::string only(const std::string& trace) {
  return "DEFINE INSTRUMENT t() TRACE\n" + trace + counter("m") + "END";
}

TEST(SourceSplits, LeaveTheIntensityAloneInMcStasDialect) {
  const InstrRun plain = run_instr(only(kSplitSource));
  EXPECT_TRUE(plain.corrections.empty());
  const std::vector<std::string> traces = {"SPLIT 10 " + kSplitSource, kSplitArm + kSplitSource,
                                           kSplitArm + "SPLIT " + kSplitSource,
                                           kSplitSource + kSplitArm + "JUMP s ITERATE 2\n"};
  for (const std::string& trace : traces) {
    const InstrRun run = run_instr(only(trace));
    EXPECT_TRUE(agrees(run.intensity("m"), plain.intensity("m"))) << trace;
    EXPECT_THAT(run.printed, HasSubstr("this SPLIT is left out"));
    EXPECT_EQ(run.corrections.size(), 1);
  }
  EXPECT_EQ(run_instr(only("SPLIT 10 " + kSplitSource + kSplitArm)).rays("m"), 10000);
}

TEST(SourceSplits, AreRefusedBeforeAScriptThatIsTheSource) {
  EXPECT_THAT(instr_refusal(only(kSplitArm + "EXTEND %{ vz = 1000; p = 1e-3; %}\n")),
              HasSubstr("multiplies the intensity"));
  EXPECT_THAT(refusal(component("fork", "Arm", "split = 2") + beam(2, "p = 1;")),
              HasSubstr("multiplies the intensity"));
  EXPECT_EQ(refusal(component("fork", "Arm", "split = 2") + beam(2, "p *= 2;")), "");
  EXPECT_EQ(refusal(beam(2) + component("fork", "Arm", "split = 2\nextend = 'if (x > 0) p = 0;'")), "");
}

}  // namespace
}  // namespace psim::test
