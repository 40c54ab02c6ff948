// These tests start the built program as a user does.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace psim::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The slit passes the share `opening` of a parallel beam of 1 n/s.
constexpr const char* kSlitInstrument = R"([instrument]
name = "demo"
[parameters]
opening = 0.25
[run]
ncount = 1e4
backend = "cpu"
[[component]]
name = "source"
type = "Arm"
extend = "x = rand01() - 0.5; y = z = vx = vy = 0; vz = 1000; p = 1.0 / mcget_ncount();"
[[component]]
name = "slit"
type = "Slit"
at = [0, 0, 1]
xwidth = "opening"
yheight = 1
[[component]]
name = "detector"
type = "Monitor"
at = [0, 0, 1]
xwidth = 2
yheight = 2
)";

nlohmann::json json_of(const Ending& ending) { return nlohmann::json::parse(ending.out); }

class Psim : public WithProgram {
 protected:
  Psim() { write_slit(); }

  // Writes a.toml, with one piece of its text replaced.
  void write_slit(const std::string& old_text = "", const std::string& new_text = "") const {
    std::string text = kSlitInstrument;
    folder.write("a.toml", text.replace(text.find(old_text), old_text.size(), new_text));
  }

  // The run has so many rays that the refusal would never come if tracing came first.
  std::string refusal(const std::string& arguments = "", const std::string& environment = "") const {
    const Ending ending = psim("run a.toml -n 1e15 " + arguments, environment);
    EXPECT_EQ(ending.status, 2) << ending.err;
    EXPECT_EQ(ending.out, "");
    EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
    return ending.err;
  }
};

TEST_F(Psim, RunsAndWritesOneFile) {
  const Ending ending = psim("run a.toml");
  EXPECT_EQ(ending.status, 0) << ending.err;
  EXPECT_THAT(ending.out, ContainsRegex("demo: 10000 rays.*detector +2\\.[0-9]+e-01.*Wrote demo.nxs"));
  EXPECT_THAT(folder.names(), ElementsAre("a.toml", "demo.nxs"));
}

TEST_F(Psim, PrintsJsonAloneOnStandardOutput) {
  write_slit("[parameters]", "setup = 'printf(\"hello\");'\n[parameters]");
  const Ending ending = psim("run a.toml opening=0.5 -n 40001 -s 7 --json --backend cpu");
  ASSERT_EQ(ending.status, 0) << ending.err;
  EXPECT_THAT(ending.err, HasSubstr("hello"));
  const auto json = json_of(ending);
  EXPECT_EQ(json["ncount"].get<int>(), 40001);
  EXPECT_EQ(json["seed"].get<int>(), 7);
  EXPECT_EQ(json["backend"].get<std::string>(), "cpu");
  const double binomial_error = 0.0025;
  EXPECT_NEAR(json["monitors"]["detector"]["intensity"].get<double>(), 0.5, 4.5 * binomial_error);
  EXPECT_NEAR(json["monitors"]["detector"]["error"].get<double>(), binomial_error, 1e-6);
}

TEST_F(Psim, ShowsWhatItRan) {
  auto ran = json_of(psim("run a.toml --json --losses"));
  auto shown = json_of(psim("show demo.nxs --json --losses"));
  EXPECT_EQ(ran["losses"][1]["rays"].get<int>(), 10000);
  EXPECT_EQ(ran["losses"][2]["rays"].get<int>(), ran["monitors"]["detector"]["rays"].get<int>());
  ran["seconds"].erase("total");
  shown["seconds"].erase("total");
  EXPECT_EQ(shown.dump(), ran.dump());
  EXPECT_THAT(psim("show demo.nxs --losses").out, ContainsRegex("slit +10000 "));
}

TEST_F(Psim, SaysWhatItCannotShow) {
  psim("run a.toml");
  EXPECT_THAT(psim("show demo.nxs --losses").err, HasSubstr("run with --losses"));
  for (const std::string operands : {"", "a.toml", "absent.nxs", "demo.nxs demo.nxs"}) {
    EXPECT_EQ(psim("show " + operands).status, 2) << operands;
  }
}

TEST_F(Psim, ReplacesAFileOnlyWithForce) {
  folder.write("old.nxs", "precious");
  const Ending refused = psim("run a.toml -o old.nxs");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(folder.read("old.nxs"), "precious");
  EXPECT_EQ(psim("run a.toml -o old.nxs --force").status, 0);
  EXPECT_EQ(psim("show old.nxs").status, 0);
}

TEST_F(Psim, ChecksAndTracesOneRayWithoutWriting) {
  for (const std::string command : {"check a.toml opening=2 -n 1e15", "run a.toml opening=2 --trace-ray 3"}) {
    const Ending ending = psim(command);
    EXPECT_EQ(ending.status, 0) << ending.err;
    EXPECT_THAT(ending.out, ContainsRegex("slit.*detector"));
    EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
  }
  EXPECT_EQ(psim("check a.toml opening=-1").status, 2);
  EXPECT_EQ(psim("check a.toml --until absent:1%").status, 2);
}

TEST_F(Psim, RefusesBadInstrumentsBeforeTracing) {
  struct Case {
    std::string old_text, new_text, message;
  };
  const std::vector<Case> cases = {
      {"yheight = 1", "yhieght = 1", "a.toml:17: component 'slit': .*Did you mean 'yheight'"},
      {"yheight = 1", "yheight = 1\nrelatve = 'source'", "a.toml:18: .*Did you mean 'relative'"},
      {"\"Slit\"", "'Slitt'", "a.toml:14: .*Did you mean 'Slit'"},
      {"yheight = 1", "yheight = -1", "a.toml:17: component 'slit': yheight = -1"},
      {"yheight = 1", "yheight = nan", "a.toml:17: component 'slit': yheight = nan"},
      {"yheight = 1", "yheight = 'sqrt(-opening)'", "a.toml:17: component 'slit': "},
      {"yheight = 1", "yheight = 1\nrelative = 'sorce'",
       "a.toml:18: component 'slit': .*Did you mean 'source'"},
      {"\"opening\"", "'opneing'", "a.toml:16: component 'slit': .*Did you mean 'opening'"},
      {"[run]", "[variables]\nhen = 'egg'\negg = 'hen'\n[run]", "a.toml:[67]: .*(hen.*egg|egg.*hen)"},
  };
  for (const Case& bad : cases) {
    write_slit(bad.old_text, bad.new_text);
    EXPECT_THAT(refusal(), ContainsRegex(bad.message));
  }
}

TEST_F(Psim, RefusesBadCommandLinesBeforeTracing) {
  EXPECT_THAT(refusal("-o absent/out.nxs"), HasSubstr("absent/out.nxs"));
  EXPECT_THAT(refusal("opneing=1"), HasSubstr("Did you mean 'opening'?"));
  EXPECT_THAT(refusal("opening=nan"), HasSubstr("opening"));
  EXPECT_THAT(refusal("--sead 1"), HasSubstr("Did you mean '--seed'?"));
}

TEST_F(Psim, RefusesToBeOneOfSeveralTasks) {
  for (const std::string variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    EXPECT_THAT(refusal("", variable + "=2"), HasSubstr("the same rays"));
  }
  EXPECT_EQ(psim("run a.toml", "SLURM_NTASKS=2 SLURM_STEP_NUM_TASKS=1").status, 0);
}

TEST_F(Psim, FailsWithStatusOneWhileRunning) {
  write_slit("yheight = 1",
             "yheight = 1\nextend = 'double a[2]; int k = 2 + rand01(); a[k] = 1; p *= a[0];'");
  const Ending ending = psim("run a.toml");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("a.toml:18:"));
  EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
}

TEST_F(Psim, FailsWhenItsReportIsLost) { EXPECT_EQ(psim("components >/dev/full").status, 1); }

TEST_F(Psim, ValidatesWithAStatusForEachEnding) {
  const std::string start = "[[case]]\ninstrument = 'a.toml'\n";
  folder.write("suite.toml", start + "name = 'right'\ntotals.detector = 'opening'\n" + start +
                                 "name = 'wrong'\ntotals.detector = 0.5\n" + start +
                                 "name = 'bad'\ntotals.detector = 'opning'\n");
  const Ending right = psim("validate suite.toml right -n 2e4 --precision single --json");
  EXPECT_EQ(right.status, 0);
  EXPECT_EQ(json_of(right)["cases"][0]["ncount"], 20000);
  EXPECT_EQ(psim("validate suite.toml right 'w*'").status, 1);
  const Ending all = psim("validate suite.toml");
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.out, HasSubstr("Agreement in 1 of 3 cases; differs: 1; bad input: 1."));
  EXPECT_THAT(psim("validate suite.toml rigth").err, HasSubstr("Did you mean 'right'?"));
}

TEST_F(Psim, RunsAndConvertsAMcStasFile) {
  std::filesystem::create_directory(folder.path("old"));
  folder.write("old/b.instr", R"(DEFINE INSTRUMENT b(side=0.01) TRACE
    COMPONENT source = Source_simple(radius=0.01, lambda0=4, dlambda=1) AT (0, 0, 0) ABSOLUTE
    COMPONENT detector = Monitor(xwidth=side, yheight=side) AT (0, 0, 1) RELATIVE PREVIOUS
    FINALLY %{ printf("the end"); %} END)");
  EXPECT_EQ(psim("convert old/b.instr -o b.toml").status, 0);
  EXPECT_THAT(folder.read("b.toml"), HasSubstr("data-path = \"old\""));
  const std::string options = " side=0.02 -n 1e4 --backend cpu --threads 1 --json --force";
  const Ending original = psim("run old/b.instr" + options);
  EXPECT_THAT(original.err, HasSubstr("the end"));
  EXPECT_GT(json_of(original)["monitors"]["detector"]["rays"], 0);
  EXPECT_EQ(json_of(psim("run b.toml" + options))["monitors"], json_of(original)["monitors"]);

  EXPECT_THAT(psim("convert old/b.instr -o b.toml").err, HasSubstr("--force"));
  EXPECT_EQ(psim("convert old/b.instr -o b.toml --force").status, 0);
  EXPECT_THAT(psim("convert old/b.instr -o old/b.instr --force").err, HasSubstr("-o NAME.toml"));
  EXPECT_EQ(psim("convert none.instr -o c.toml").status, 2);
  EXPECT_THAT(folder.names(), ElementsAre("a.toml", "b.nxs", "b.toml", "old"));

  EXPECT_EQ(psim("convert b.toml -o back.instr").status, 0);
  EXPECT_EQ(json_of(psim("run back.instr" + options))["monitors"], json_of(original)["monitors"]);
}

TEST_F(Psim, ListsComponents) {
  EXPECT_THAT(psim("components").out, ContainsRegex("\nSlit +A "));
  EXPECT_THAT(psim("components Slit").out, ContainsRegex("xwidth +m "));
  EXPECT_THAT(psim("components --markdown").out, HasSubstr("\n## Slit\n"));
  EXPECT_EQ(json_of(psim("components Slit --json")).size(), 1);
  EXPECT_THAT(psim("components slit").err, HasSubstr("Did you mean 'Slit'?"));
}

TEST_F(Psim, ExplainsItself) {
  EXPECT_EQ(psim("--version").out, "psim " PSIM_VERSION "\n");
  const std::string help = psim("--help").out;
  for (const std::string command : {"run", "check", "components", "show"}) {
    EXPECT_THAT(help, HasSubstr("\n  psim " + command + " "));
    EXPECT_THAT(psim(command + " --help").out, StartsWith("Usage: psim " + command));
  }
  EXPECT_EQ(psim("").status, 2);
  EXPECT_EQ(psim("run").status, 2);
  EXPECT_THAT(psim("chekc a.toml").err, HasSubstr("Did you mean 'check'?"));
  EXPECT_THAT(psim("a.toml").err, HasSubstr("Did you mean 'psim run a.toml'?"));
}

}  // namespace
}  // namespace psim::test
