#include "lib/formats/toml/writer.hpp"

#include "lib/formats/toml/reader.hpp"
#include "tests/formats/mcstas/instr_text.hpp"

namespace psim::test {
namespace {

TEST(TomlWriter, WritesBackWhatItReads) {
  const std::string text = R"toml([instrument]
name = "all"
dialect = "mcstas"
description = 'The "λ" line'
gravity = true
uservars = ["a", "int b[2]"]
setup = [
  '''
printf("\n");
''',
  '''
int k;
''',
]
finally = '''
k = 'x';
'''

[parameters]
plain = 0.1
n = { default = 2, type = "int", unit = "1", min = 1, max = 9, doc = "It's \"n\"" }
file = { type = "string" }
open = {}

[variables]
half = "plain / 2"

[run]
ncount = "100"

[[component]]
name = "slit"
type = "Slit"
repeat = 2
at = [0, 1e-09, "half"]
relative = "absolute"
rotated = [0, 90, 0]
rotated_relative = "previous(2)"
split = "auto"
when = "x > 0"
group = "g"
device = "cpu"
radius = "half"
jump = [{ to = "next(3)", when = "a" }, { to = "myself", iterate = "n" }]

[[component]]
name = "other"
type = "Unheard_of"
repeat_ = { expr = "n" }
label = "n"
row = [1, "n"]

[[metadata]]
name = "note"
type = "text/plain"
component = "slit"
text = '''
two
lines'''
)toml";
  EXPECT_EQ(write_toml_instrument(parse_toml_instrument(text, "t.toml")), text);
}

TEST(TomlWriter, KeepsAnyText) {
  Instrument instrument = parse_toml_instrument(component("a", "Arm"), "t.toml");
  for (const char* text : {"'''\n\"\"\"", "\nends in '", "back\\slash's", "\x01\x7F\r\n\t", "a\\\nb"}) {
    instrument.description = text;
    EXPECT_EQ(parse_toml_instrument(write_toml_instrument(instrument), "t.toml").description, text);
  }
}

TEST(TomlWriter, AConvertedInstrumentCountsTheSameRays) {
  const std::string text = R"(
    DEFINE INSTRUMENT bench(lambda=4, int copies=3, string axis="lambda")
    DEPENDENCY "-DBINS=21"
    DECLARE %{
      double gap, side = 5; char options[99];
      double depth(int n) { return n / 2 + 0.1; }
    %}
    USERVARS %{ int bounces; %}
    INITIALIZE %{
      double lambda0 = lambda;
      gap = 0.005 * lambda0;
      sprintf(options, "%s limits=[%g %g] bins=%d stray\n", axis, lambda - 1, lambda + 1, BINS / 2);
    %}
    TRACE
    COMPONENT source = Source_simple(radius=0.02, dist=1, focus_xw=0.04, focus_yh=0.04, lambda0=lambda, dlambda=1)
      AT (0, 0, 0) ABSOLUTE
    COMPONENT guide = Guide(w1=0.04, h1=0.04, l=depth(9), m=2) AT (0, 0, 1) RELATIVE PREVIOUS
      EXTEND %{ bounces = SCATTERED; side = 5; %}
    SPLIT copies + 0.5 COMPONENT left = Slit(xwidth=gap, yheight=0.1)
      AT (-gap / 2, 0, COMP_GETPAR(guide, l) + 0.1) RELATIVE PREVIOUS GROUP halves
      EXTEND %{ if (rand01() < 0.5) side = -1; %}
    COMPONENT right = COPY(left)(yheight=0.02) AT (gap / 2, 0, 4.2) RELATIVE PREVIOUS(2) EXTEND %{ %}
    COMPONENT title = Monitor_nD(xwidth=0.1, yheight=0.1, options=options, restore_neutron=1) WHEN side == 5
      AT (0, 0, 1) RELATIVE right ROTATED (0, 20, 0) ABSOLUTE
      JUMP NEXT(2) WHEN bounces > 1 JUMP MYSELF ITERATE 2
    COMPONENT few = PSD_monitor(nx=4.5, restore_neutron=1) AT (0, 0, 0.1) RELATIVE title
    COMPONENT all = Monitor(xwidth=1, yheight=1) AT (0, 0, 1) RELATIVE title
    END)";
  const RunOptions chosen = options(5000, {{"lambda", "5"}});
  const InstrRun original = run_instr(text, chosen);
  const Outcome converted = run(write_toml_instrument(read_instr(text)), chosen);
  for (const char* name : {"title_", "few", "all"}) {
    EXPECT_GT(original.rays(name), 100) << name;
    EXPECT_EQ(converted.rays(name), original.rays(name)) << name;
    EXPECT_NEAR(converted.intensity(name).value / original.intensity(name).value, 1, 1e-10) << name;
  }
}

TEST(TomlWriter, GivesQuotedGroupsNamesOfTheirOwn) {
  std::string trace;
  for (const char* group : {"\"my-group\"", "\"my-group\"", "my_group", "\"2\""})
    trace += std::string("COMPONENT COPY = Arm() AT (0, 0, 0) ABSOLUTE GROUP ") + group + '\n';
  std::vector<std::string> groups;
  for (const ComponentSpec& spec :
       parse_toml_instrument(write_toml_instrument(read_instr(instr(trace))), "a.toml").components)
    groups.push_back(spec.group);
  EXPECT_THAT(groups, ::testing::ElementsAre("", "my_group", "my_group", "my_group_", "group_2"));
}

}  // namespace
}  // namespace psim::test
