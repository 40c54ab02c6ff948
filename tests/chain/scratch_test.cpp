#include "tests/formats/mcstas/instr_text.hpp"

#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// The counter `chosen` sees the rays for which `when` holds after both scripts.
std::string with_shared_n(const std::string& first, const std::string& second, const std::string& when) {
  return instr(arm_with("a", first) + arm_with("b", second) + counter("chosen", when) +
                   "FINALLY %{ printf(\"total %g\", n); %}",
               "DECLARE %{ double n = 1, m; void bump(void) { n += 1; } %} INITIALIZE %{ n += 2; %}");
}

TEST(Scratch, AVariableThatEachRaySetsFirstBecomesItsOwn) {
  const std::pair<std::string, std::string> scripts[] = {
      {"n = _uid < 300;", ""},
      {"n = 0;", "if (_uid < 300) n++;"},
      {"if (_uid < 300) n = 1; else n = 0;", "n *= n;"},
      {"if (x > 9) ABSORB; else n = 0;", "for (int i = 0; i < 300; ++i) n += i == _uid;"},
      {"modf(_uid / 300.0, &n);", "n = !n;"},
  };
  for (const auto& [first, second] : scripts) {
    const InstrRun run = run_instr(with_shared_n(first, second, "n == 1"));
    EXPECT_EQ(run.rays("chosen"), 300) << first;
    EXPECT_THAT(run.printed, HasSubstr("t.instr:5: component 'a': 'n' is shared"));
  }
}

std::string refusal_while_tracing(const std::string& text) {
  return input_error_of([&] { simulate(read_instr(text), options(1000)); });
}

TEST(Scratch, ARayMayNotReadWhatOnlyOtherRaysSet) {
  const std::string arm = " = Arm() AT (0, 0, 0) ABSOLUTE ";
  const std::string traces[] = {
      arm_with("a", "if (_uid < 2) n = 1;"),
      arm_with("a", "if (_uid != 999) n = 1;"),
      arm_with("a", "bump(&n);"),
      arm_with("a", "if (x > 0) modf(x, &n);"),
      "COMPONENT a = Arm() WHEN (x > 0) AT (0, 0, 0) ABSOLUTE EXTEND %{ n = 1; %}\n",
      "COMPONENT a" + arm + "JUMP c WHEN (x > 0)\n" + arm_with("b", "n = 1;") + arm_with("c", ""),
      "COMPONENT a" + arm + "GROUP g EXTEND %{ if (x > 0) SCATTER; %}\nCOMPONENT b" + arm +
          "GROUP g EXTEND %{ n = 1; SCATTER; %}\n"};
  for (const std::string& trace : traces) {
    EXPECT_THAT(refusal_while_tracing(instr(trace + arm_with("reader", "p *= n;"),
                                            "DECLARE %{ double n; void bump(double* q) { *q += 1; } %}")),
                HasSubstr("without having set it"))
        << trace;
  }
}

TEST(Scratch, OnlyTheRaysThatReadItNeedSetIt) {
  EXPECT_EQ(run_instr(with_shared_n("if (_uid < 300) n = 5;", "", "_uid < 300 && n == 5")).rays("chosen"),
            300);
}

TEST(Scratch, ItKeepsItsValueWhereTheParametersLetNoRaySetIt) {
  const std::string text =
      instr(arm_with("a", "if (INSTRUMENT_GETPAR(mode) == 2) n = x;") + counter("chosen", "n == 3"),
            "DECLARE %{ double n = 3; %}", "int mode = 1");
  EXPECT_EQ(run_instr(text).rays("chosen"), 1000);
}

TEST(Scratch, AnAccumulatorThatNoRayNeedsIsDropped) {
  const InstrRun run = run_instr(with_shared_n("n += p;", "if (x > 0) n = 2 * n + 1;", "1"));
  EXPECT_EQ(run.rays("chosen"), 1000);
  EXPECT_THAT(run.printed, AllOf(HasSubstr("'n' adds up over the rays"),
                                 HasSubstr("FINALLY section is not run"), Not(HasSubstr("total"))));
}

TEST(Scratch, AValueThatPassesFromRayToRayIsRefused) {
  const std::array<std::string, 3> cases[] = {
      {"n++;", "", "n < 10"},
      {"if (++n > 10) ABSORB;", "", "1"},
      {"t = n;", "n = x;", "1"},
      {"if (n) { p = 0; n = 0; }", "", "1"},
      {"if (x > 0.4) n = 0;", "n++; p /= n;", "1"},
      {"n++; m = sqrt(n);", "", "m > 2"},
      {"n++; printf(\"%g\", n);", "", "1"},
  };
  for (const auto& [first, second, when] : cases) {
    EXPECT_THAT(instr_refusal(with_shared_n(first, second, when)),
                HasSubstr("'n' carries a value from one ray"))
        << first;
  }
}

TEST(Scratch, FunctionsArraysAndTomlGetNoSuchHelp) {
  const std::string shared = "is shared by all rays";
  EXPECT_THAT(instr_refusal(with_shared_n("bump();", "", "1")), HasSubstr(shared));
  EXPECT_THAT(instr_refusal(instr(arm_with("a", "bins[1] += p;"), "DECLARE %{ double bins[2]; %}")),
              HasSubstr(shared));
  EXPECT_THAT(refusal("[instrument]\nsetup = 'double n;'\n" + beam(4, "n = 1;")), HasSubstr(shared));
}

}  // namespace
}  // namespace psim::test
