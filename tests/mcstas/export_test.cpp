// That McStas compiles these files, and finds the same, is shown by validation/mcstas.toml.
#include "lib/mcstas/export.hpp"

#include <gmock/gmock.h>

#include "lib/instrument/read.hpp"
#include "lib/instrument/toml_reader.hpp"
#include "lib/run/simulation.hpp"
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
  for (const char* path :
       {"configs/chopper_spectrometer.toml", "configs/triple_axis.toml", "configs/curved_guide.toml",
        "validation/instruments/focusing_crystals.toml", "validation/instruments/looped_guide.toml",
        "validation/instruments/awkward_names.toml", "validation/analytic/guide.toml"}) {
    SCOPED_TRACE(path);
    Instrument original = read_instrument(path);
    if (original.name == "awkward_names") {  // its array becomes a global, which psim lets no ray write
      original.uservars.pop_back();
      original.components.resize(original.components.size() - 2);
    }
    RunOptions options = test::options(3000);
    options.gravity = original.gravity;
    const std::string once = folder.write("once.instr", export_mcstas(original));
    const std::string twice = folder.write("twice.instr", export_mcstas(read_instrument(once)));
    const RunResult expected = Simulation(original, options).run();
    for (const std::string& copy : {once, twice}) {
      RunResult found = Simulation(read_instrument(copy), options).run();
      ASSERT_EQ(found.monitors.size(), expected.monitors.size());
      for (std::size_t i = 0; i < found.monitors.size(); ++i)
        found.monitors[i].layout.name = expected.monitors[i].layout.name;  // "display" is renamed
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
              HasSubstr("test.toml:2: 'a' needs variables that form a cycle"));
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
  for (const char* remark : {"Give mcrun --ncount=50 --gravitation.", "no option 'threads'",
                             "no automatic split", "cannot carry 'int n_[2]'", "'arm' keeps 2 copies"}) {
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
