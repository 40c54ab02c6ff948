// validation/mcstas.toml shows that McStas compiles these files, and finds the same results.
#include "lib/formats/mcstas/export.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lib/formats/read.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/script/program.hpp"
#include "tests/formats/mcstas/instr_text.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string exported(const std::string& toml) {
  return export_mcstas(parse_toml_instrument(toml, "test.toml"));
}

std::string exported_section(const std::string& toml, const std::string& keyword) {
  const std::string text = exported(toml + "\n" + test::component("last", "Arm"));
  const std::size_t start = text.find(keyword + "\n%{\n");
  return start == std::string::npos ? "" : text.substr(start, text.find("%}", start) - start);
}

TEST(Export, WritesOnlyWhatMcStasCanReadOutsideItsC) {
  const std::string text =
      exported("[variables]\n_n = 2\n" + test::component("a", "Arm", "when = '_uid % (int)_n'"));
  EXPECT_THAT(text, HasSubstr("WHEN (mcget_run_num() %(int)psim_n_)"));
}

TEST(Export, KeepsEveryRayOfTheValidatedInstruments) {
  const test::TemporaryFolder folder;
  for (const char* path : {"validation/instruments/chopper_spectrometer.toml", "configs/triple_axis.toml",
                           "configs/curved_guide.toml", "validation/instruments/focusing_crystals.toml",
                           "validation/instruments/looped_guide.toml",
                           "validation/instruments/awkward_names.toml", "validation/analytic/guide.toml"}) {
    SCOPED_TRACE(path);
    Instrument original = read_instrument(path);
    if (original.name == "awkward_names") {  // Its array becomes a global, which psim lets no ray write.
      original.uservars.pop_back();
      original.components.resize(original.components.size() - 2);
    }
    RunOptions options = test::options(3000);
    options.gravity = original.gravity;
    const std::string once = folder.write("once.instr", export_mcstas(original));
    const std::string twice = folder.write("twice.instr", export_mcstas(read_instrument(once)));
    const RunResult expected = test::simulate(original, options);
    for (const std::string& copy : {once, twice}) {
      RunResult found = test::simulate(read_instrument(copy), options);
      ASSERT_EQ(found.monitors.size(), expected.monitors.size());
      for (std::size_t i = 0; i < found.monitors.size(); ++i)
        found.monitors[i].layout.name = expected.monitors[i].layout.name;  // The export renames "display".
      EXPECT_TRUE(test::same_results(found, expected));
    }
  }
}

TEST(Export, OrdersVariablesAroundTheSetup) {
  const std::string toml = R"([instrument]
setup = "const double scale = 2 * half; double twice(double v) { return 2 * v; } int n = 3"
[parameters]
gap = { default = 1, min = 0.5 }
[variables]
late = "twice(half) * scale"
half = "whole / 2"
whole = "gap"
)";
  EXPECT_THAT(
      exported_section(toml, "INITIALIZE"),
      HasSubstr(
          "whole_ = gap;\nhalf_ = whole_ / 2;\nscale_ = 2 * half_;\nlate_ = twice_(half_) * scale_;\n"));
  EXPECT_THAT(exported_section(toml, "INITIALIZE"), HasSubstr("if (gap < 0.5) exit("));
  EXPECT_THAT(exported_section(toml, "DECLARE"),
              HasSubstr("double scale_;\ndouble twice_(double v) { return 2 * v; }\nint n_ = 3;\n"));
  EXPECT_THAT(exported_section(toml, "DECLARE"), HasSubstr("double whole_;"));
  EXPECT_THAT(test::input_error_of([] { exported_section("[variables]\na = 'b'\nb = 'a'", ""); }),
              HasSubstr("test.toml:2: the variables form a cycle: a -> b -> a"));
}

// Checks the weight that these components give each ray, from the TOML and from its export.
void expect_weight(double weight, const std::string& head, const std::string& components) {
  SCOPED_TRACE(head + components);
  const std::string toml =
      head + "\n" + test::beam(2) + components + test::component("all", "Monitor", "at = [0, 0, 1]");
  EXPECT_TRUE(test::agrees(test::run(toml, test::options(10)).intensity("all"), weight));
  const std::string text = exported(toml);
  EXPECT_TRUE(test::agrees(test::run_instr(text, test::options(10)).intensity("all"), weight)) << text;
}

std::string extended(const std::string& script, const std::string& keys = "") {
  return test::component("a", "Arm", keys + "\nextend = '''" + script + "'''");
}

TEST(Export, ComputesAVariableBetweenThePiecesOfTheSetup) {
  expect_weight(9,
                "[instrument]\nsetup = ['double base = 2;', 'double L = 3 * v; base = 7;']\n[variables]\nv = "
                "'base + 1'",
                extended("p *= L"));
}

TEST(Export, OrdersVariablesByWhatIsReallyDeclared) {
  const std::string rest = R"(, "double g = 2;", "double L = 1 + v;"]
[variables]
v = 'F(g)')";
  for (const std::string first : {R"("#if 0\ndouble g;\n#endif\n#define F(x) (2*(x))\n")",
                                  R"("#define g 7\n#undef g\n#define F(x) (2*(x))\n")"})
    expect_weight(5, fmt::format("[instrument]\nsetup = [{}{}", first, rest), extended("p *= L"));
  expect_weight(4, "[instrument]\nsetup = '#define WORD \"four\"'\n[variables]\nv = 'WORD'",
                extended("p *= strlen(v)"));
}

TEST(Export, UndefinesOnlyTheMacrosThatTheSetupHasDefined) {
  const std::string setup = R"(setup = """
double g = 1;
#ifdef WIN32
#define DEG2RAD 0
#endif
#ifndef ONCE
#define ONCE
g = 360 * DEG2RAD / PI;
#endif
""")";
  expect_weight(2, "[instrument]\n" + setup, extended("p *= g"));
}

TEST(Export, RefusesToChangeAVariable) {
  const std::string toml = "[parameters]\nword = 'a'\n[instrument]\nsetup = 'int n = sizeof word;'\n";
  EXPECT_THAT(test::input_error_of([&] { exported(toml + extended("")); }),
              HasSubstr("'n' is 8, but in an .instr file"));
}

TEST(Export, KeepsFractionsAndRefusesWhatARunWould) {
  expect_weight(
      0.5 * 0.25 * 0.75 * 2.5, "[instrument]\nsetup = 'double a = 1/4;'\n[variables]\nb = '3/4'",
      test::component("s", "Slit",
                      "when = 'x < 1/2'\nradius = '5/2'\nextend = 'p *= 1/2; p *= a * b * radius'"));
  for (const std::string keys : {"at = [0, 0, '2^10']", "at = [0, 0, 'n / 5']", "extend = 'x = abs(x)'"}) {
    const std::string toml = "[parameters]\nn = { type = 'int' }\n" + test::component("a", "Arm", keys);
    EXPECT_THROW(exported(toml), script::SuspiciousValueError) << keys;
  }
}

TEST(Export, KeepsGravity) {
  const auto has_gravity = [](const std::string& head) {
    return test::run_instr(exported(head + test::beam(2)), test::options(1)).options.flag("gravity");
  };
  EXPECT_TRUE(has_gravity("[instrument]\ngravity = true\nsetup = 'int g = mcgravitation;'\n"));
  EXPECT_TRUE(has_gravity("[run]\ngravity = true\n"));
  EXPECT_FALSE(has_gravity("[instrument]\ngravity = true\n[run]\ngravity = false\n"));
  EXPECT_FALSE(has_gravity(""));
}

TEST(Export, KeepsTextFromBecomingCode) {
  const std::string text = "hello\n%}\nFINALLY\n%{\nexit(1);\n  %include \"x\"\n50 %\\} %}\n";
  const std::string script =
      "/*\n" + text + "*/ p *= strlen(\"%}\") + strlen(\"%include\");\n#if 0\n%}\n#endif\n";
  const std::string metadata = "[[metadata]]\nname = 'a \"b'\ntype = 'c'\ntext = '''" + text + "'''\n";
  const std::string head = "[instrument]\ndescription = '''*/\n" + text + "'''\n" + metadata;
  expect_weight(10, head, extended(script));
  const Instrument copy = test::read_instr(exported(head + extended(script)));
  EXPECT_TRUE(copy.finally.empty());
  ASSERT_EQ(copy.metadata.size(), 1);
  EXPECT_EQ(copy.metadata[0].text, text);
  EXPECT_EQ(copy.metadata[0].name, "a \"b");

  const std::string quoting = extended("p *= 2", R"(when = 'strlen("a\"b") == 3')");
  expect_weight(2, metadata, quoting);
  EXPECT_THAT(exported(metadata + quoting), Not(HasSubstr("\\\"b")));
}

TEST(Export, AssignsToWhatIsDeclaredAgain) {
  expect_weight(5 * 2 * 3 * 4 * 7, R"([instrument]
setup = 'double gap = 5, kept, v = 3; char* word = "four"; int n = 1; n = 2; int n = 7;'
[parameters]
gap = 1
kept = 2
word = "a"
[variables]
v = 1)",
                extended("p *= gap * kept * v * strlen(word) * n"));
}

TEST(Export, LeavesLocalVariablesTheirMeaning) {
  expect_weight(8 * 3, "",
                extended("for (int i = 0; i < 3; i++) if (i < 0) p = 0; else p *= 1 + (i < 3); p *= i + 3",
                         "repeat = 1"));
  expect_weight(
      6, "",
      extended("{ double q[] = {i * x, 2}, i = q[1], x = 3; p *= i * x; } p *= 1 + i + x", "repeat = 1"));
  const std::string screen = test::component(
      "a", "PSD_monitor", "nx = 3\nextend = '{ int nx = 5; p *= (int)(nx / 2); } p *= nx / 2'");
  expect_weight(2 * 1.5, "", screen);
  EXPECT_THAT(exported(screen), HasSubstr("{ int nx_ = 5; p *= (int)(nx_ / 2); } p *= (double)nx / 2;"));
}

TEST(Export, RenamesTheArgumentsOfQueries) {
  const std::string slits = test::component("g", "Slit", "repeat = 2\nradius = '2 + i'");
  expect_weight(9, "", slits + extended("p *= COMP_GETPAR(g, radius) * COMP_GETPAR(previous, radius)"));
  expect_weight(2, "[parameters]\nt = 1", extended("p *= 2", "when = 't < INSTRUMENT_GETPAR(t)'"));
}

TEST(Export, WritesDeclarationsThatCAccepts) {
  const std::string head =
      "[instrument]\nsetup = ['double sqrt(double); const int n = 3; const long m = 2 * n; double tab[m];', "
      "'double q[2] = {1, 4}', 'tab[5] = sqrt(q[1])']";
  EXPECT_THAT(exported_section(head, "DECLARE"), HasSubstr("double tab_[(long)(2 * (int)(3))];"));
  expect_weight(2, head, extended("p *= tab[m - 1]"));
  expect_weight(3, R"([instrument]
setup = '''
#if 0
char word[] = "a";
#else
char word[] = "abc";
#endif
''')",
                extended("p *= strlen(word)"));
}

TEST(Export, TurnsThePulseIntoACompilerFlag) {
  for (const std::string value : {"2e-3", "'2 * ms'"}) {
    const std::string text =
        exported("[parameters]\nms = 1e-3\n" +
                 test::component("source", "ESS_butterfly", "pulse_duration = " + value));
    EXPECT_THAT(text, HasSubstr("\nDEPENDENCY \"-DESS_SOURCE_DURATION=0.002\"\n"));
    EXPECT_THAT(text, HasSubstr("ESS_butterfly()"));
  }
}

TEST(Export, LeavesStringsCommentsAndMembersAlone) {
  const std::string code = exported_section(R"([instrument]
setup = '''
struct Pair { double a, b; } pair;
double a = 1;
pair.a = a;  // a is one
printf("a = %g\n", a);
''')",
                                            "INITIALIZE");
  EXPECT_THAT(code, HasSubstr("pair_.a = a_;  // a is one\nprintf(\"a = %g\\n\", a_);"));
}

TEST(Export, GivesWhatOnlyMcStasRequires) {
  EXPECT_THAT(exported(test::component("disc", "DiskChopper", "nu = 1e6")),
              HasSubstr("DiskChopper(nu=1e+06, yheight=0)"));
}

TEST(Export, SaysWhatMcStasCannot) {
  ::testing::internal::CaptureStderr();
  const std::string text = exported(
      "[instrument]\nname = '2 arms'\ngravity = true\nuservars = ['int n[2]']\n[parameters]\nend = "
      "2\n[run]\nncount = 50\nthreads = "
      "2\n" +
      test::component("arm", "Arm", "repeat = 'end'\nsplit = 'auto'\nat = [0, 0, 'i * end']"));
  const std::string warnings = ::testing::internal::GetCapturedStderr();
  for (const char* remark : {"Give mcrun --ncount=50.", "no option 'threads'", "no automatic split",
                             "cannot carry 'int n_[2]'", "'arm' keeps 2 copies"}) {
    EXPECT_THAT(text, HasSubstr(remark));
    EXPECT_THAT(warnings, HasSubstr(remark));
  }
  EXPECT_THAT(warnings, HasSubstr("a parameter 'end', so there it is 'end_'"));
  EXPECT_THAT(text, HasSubstr("DEFINE INSTRUMENT psim_2_arms(\n    double end_=2)"));
  EXPECT_THAT(text, HasSubstr("SPLIT 10 COMPONENT arm_1 = Arm()\nAT (0, 0, 1 * end_) RELATIVE PREVIOUS\n"));
  EXPECT_THAT(text, Not(HasSubstr("arm_2")));
}

}  // namespace
}  // namespace psim
