// These tests check the form of .instr files.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "lib/formats/read.hpp"
#include "lib/formats/toml/writer.hpp"
#include "tests/formats/mcstas/instr_text.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kWholeFile = R"(/*****
* %Description
* Two slits,
* and a screen.
* %Example: gap=0.1
* %Parameters
* gap: [m]  Width of the
*           opening
* n:        Number of copies [1]
* %End
*****/
DEFINE INSTRUMENT slits(gap=0.25, int n=2, string label="a b", char *other=0, double angle/"deg"=-1e-1, free)
DECLARE
%{
  double half; // "%}" is no end here
%}
USERVARS
%{
  int side;
%}
INITIALIZE
%{
  half = gap / 2;
%}
TRACE
% a comment of McStas's own kind
COMPONENT origin = Progress_bar() AT (0, 0, 0) ABSOLUTE
CPU SPLIT n COMPONENT left = Slit(xwidth = 2 * half, /* between */
    yheight = 1) WHEN (gap > 0)
  AT (-half, 0, 1) RELATIVE origin ROTATED (0, angle, 0) RELATIVE PREVIOUS
  GROUP pair
EXTEND
%{
  side = 1;
%}
METADATA "text/plain" note
%{
  It's free text /*
%}
COMPONENT COPY(left) = COPY(PREVIOUS)(yheight = 2) AT (half, 0, 1) RELATIVE PREVIOUS(2)
EXTEND %{
%}
FINALLY
%{
  printf("done\n");
%}
END
)";

std::vector<std::string> names_of(const Instrument& instrument) {
  std::vector<std::string> names;
  for (const ComponentSpec& spec : instrument.components) names.push_back(spec.name);
  return names;
}

TEST(McStasReader, ReadsParametersWithTheirTypesUnitsAndDocs) {
  const Instrument instrument = read_instr(kWholeFile);
  EXPECT_EQ(instrument.name, "slits");
  EXPECT_EQ(instrument.description, "Two slits,\nand a screen.");
  const std::vector<Parameter>& parameters = instrument.parameters;
  ASSERT_EQ(parameters.size(), 6);
  EXPECT_EQ(parameters[0].default_value, script::Value(0.25));
  EXPECT_EQ(parameters[0].unit, "m");
  EXPECT_EQ(parameters[0].doc, "Width of the opening");
  EXPECT_EQ(parameters[1].default_value, script::Value(std::int64_t{2}));
  EXPECT_EQ(parameters[1].doc, "Number of copies");
  EXPECT_EQ(parameters[2].default_value, script::Value("a b"));
  EXPECT_EQ(parameters[3].default_value, script::Value("0"));
  EXPECT_EQ(parameters[4].default_value, script::Value(-0.1));
  EXPECT_EQ(parameters[4].unit, "deg");
  EXPECT_FALSE(parameters[5].default_value);
}

TEST(McStasReader, ReadsAComponentAndKeepsItsLines) {
  const Instrument instrument = read_instr(kWholeFile);
  const ComponentSpec& left = instrument.components.at(1);
  EXPECT_TRUE(left.on_cpu);
  EXPECT_EQ(left.split->source.text, "n");
  EXPECT_EQ(left.parameters[0].value.source.text, "2 * half");
  EXPECT_EQ(located(left.parameters[1].value.source.where, ""), "t.instr:29: component 'left': ");
  EXPECT_EQ(left.relative.name, "origin");
  EXPECT_EQ(left.rotated_relative->name, "previous");
  EXPECT_EQ(left.extend->where.line, 34);
  EXPECT_EQ(instrument.metadata.at(0).component, "left");
  EXPECT_THAT(instrument.metadata[0].text, HasSubstr("It's free text /*"));
}

TEST(McStasReader, ACopyInheritsAllButSplitAndExtend) {
  const Instrument instrument = read_instr(kWholeFile);
  const ComponentSpec& copy = instrument.components.at(2);
  EXPECT_EQ(copy.name, "left_3");
  EXPECT_EQ(copy.type, "Slit");
  ASSERT_EQ(copy.parameters.size(), 2);
  EXPECT_EQ(copy.parameters[0].value.source.where.component, "left_3");
  EXPECT_EQ(copy.parameters[1].value.number, 2);
  EXPECT_EQ(copy.when->text, "(gap > 0)");
  EXPECT_EQ(copy.group, "pair");
  EXPECT_EQ(copy.relative.steps, 2);
  EXPECT_FALSE(copy.split || copy.extend);
  EXPECT_THAT(run_instr(instr("COMPONENT COPY = COPY(beam) AT (0, 0, 0) ABSOLUTE")).printed,
              HasSubstr("component 'Comp_2': as in McStas 3.7, this copy does not get the EXTEND of 'beam'"));
}

TEST(McStasReader, ReadsAFileHoweverItWasSaved) {
  const std::string plain = kWholeFile;
  const std::string expected = write_toml_instrument(read_instr(plain));
  const std::string variants[] = {
      boost::replace_all_copy(plain, "\n", "\r\n"),
      boost::replace_all_copy(plain, "\n", "\r"),
      "\xEF\xBB\xBF" + plain,
      boost::replace_all_copy(boost::replace_all_copy(plain, " RELATIVE ", "\trelative\t"), "COMPONENT ",
                              "Component\t"),
      boost::replace_all_copy(plain, "between", "λ = 4 Å"),
      boost::replace_all_copy(plain, "between", "4 \xC5 in Latin-1"),
      plain.substr(0, plain.size() - 1),
  };
  for (const std::string& variant : variants) {
    const Instrument instrument = read_instr(variant);
    EXPECT_EQ(write_toml_instrument(instrument), expected);
    EXPECT_EQ(instrument.components[1].extend->where.line, 34);
    EXPECT_EQ(instrument.sources.at(0).text, variant);
  }
  EXPECT_THAT(instr_refusal(std::string("\xFF\xFE"
                                        "D\0E\0",
                                        6)),
              HasSubstr("UTF-16"));
}

TEST(McStasReader, RefusesAFileCutAnywhere) {
  const std::string whole = kWholeFile;
  for (std::size_t length = 0; length < whole.rfind("END") + 3; ++length) {
    EXPECT_THAT(input_error_of([&] { read_instr(whole.substr(0, length)); }), StartsWith("t.instr:"))
        << length;
  }
}

TEST(McStasReader, NamesTheLineAndTheFault) {
  const std::pair<std::string, std::string> cases[] = {
      {"COMPONENT a = Arm() AT (0, 0) ABSOLUTE", "component 'a': expected ',' before ')'"},
      {"COMPONENT a = Arm() AT (0, 0, 0) RELATVE beam", "Did you mean 'RELATIVE'?"},
      {"COMPONENT a = Arm() AT (0, 0, 0) RELATIVE baem", "Did you mean 'beam'?"},
      {"COMPONENT a = Arm() AT (0, 0, 0) RELATIVE PREVIOUS(2)", "only 1 component(s) come before"},
      {"COMPONENT a = Arm() AT (0, 0, 0) RELATIVE PREVIOUS(0)", "a whole number from 1"},
      {"COMPONENT a = Arm() AT (0, 0, 0) RELATIVE MYSELF", "has no place yet"},
      {"COMPONENT a = Arm() AT (0, 0, (1 + (2) ABSOLUTE", "never closed"},
      {"COMPONNT a = Arm() AT (0, 0, 0) ABSOLUTE", "Did you mean 'COMPONENT'?"},
      {"COMPONENT a = COPY(baem) AT (0, 0, 0) ABSOLUTE", "Did you mean 'beam'?"},
      {"COMPONENT a = Slit(radius=) AT (0, 0, 0) ABSOLUTE", "expected a value before ')'"},
      {"COMPONENT a = Slit(radius={1, 2}) AT (0, 0, 0) ABSOLUTE", "radius is a list"},
      {"COMPONENT a = Monitor(filename=\"a) AT (0, 0, 0) ABSOLUTE", "does not end on its line"},
      {"COMPONENT a = Arm() AT (0, 0, 0) ABSOLUTE EXTEND %{", "no closing %}"},
      {"COMPONENT a = Arm() AT (0, 0, 0) ABSOLUTE JUMP beam 3", "WHEN or ITERATE"},
      {"COMPONENT next = Arm() AT (0, 0, 0) ABSOLUTE", "is a keyword"},
      {"COMPONENT beam = Arm() AT (0, 0, 0) ABSOLUTE", "taken by the component on line 4"},
      {"DEFINE COMPONENT Mine", "Put it in NAME.comp"},
      {"%include nothing", "name in quotes"},
      {"%include \"nothing.instr\"", "no such file"},
  };
  for (const auto& [trace, fault] : cases)
    EXPECT_THAT(instr_refusal(instr(trace)), AllOf(StartsWith("t.instr:5: "), HasSubstr(fault)));
  EXPECT_THAT(instr_refusal(instr("", "", "a=1, a=2")), HasSubstr("listed twice"));
  EXPECT_THAT(instr_refusal(instr("", "", "a b=2")), HasSubstr("Is a comma missing?"));
  EXPECT_THAT(instr_refusal(instr("", "", "a=PI")), HasSubstr("a plain number"));
  EXPECT_THAT(instr_refusal(instr("", "INITIALIZE %{\n\nnone = 1;\n%}")),
              StartsWith("t.instr:4: unknown name"));
}

TEST(McStasReader, SaysWhatItLeavesOut) {
  const TemporaryFolder folder;
  const std::string preamble = fmt::format(
      "SHELL \"touch {0}\" SEARCH SHELL \"touch {0}\" DEPENDENCY \"-lm -DWIDE -DN=3\"\n"
      "DECLARE %{{\n%include \"read_table-lib\"\n%}}",
      folder.path("made"));
  const InstrRun run = run_instr(instr(counter("all", "WIDE && N == 3") +
                                           "COMPONENT s = Slit(radius=1, radius=0) AT (0, 0, 1) ABSOLUTE\n" +
                                           counter("behind"),
                                       preamble) +
                                 "more");
  EXPECT_EQ(run.rays("all"), 1000);
  EXPECT_EQ(run.rays("behind"), 1000);
  EXPECT_TRUE(folder.names().empty());
  for (const char* warning : {"is not run", "given twice", "follows END"})
    EXPECT_THAT(run.printed, HasSubstr(warning));
}

TEST(McStasReader, CompilerFlagsSetTheDurationOfTheEssPulse) {
  const std::string trace =
      "COMPONENT ess = ESS_butterfly(Lmin=1, Lmax=2, dist=50, focus_xw=1, focus_yh=1) AT (0, 0, 0) "
      "ABSOLUTE\n" +
      counter("late", "t > 4e-3") + counter("all", "1");
  const auto late_share = [&](const std::string& preamble) {
    const Outcome outcome = run_instr(instr(trace, preamble, "pulse_duration=8e-3"));
    return outcome.intensity("late").value / outcome.intensity("all").value;
  };
  EXPECT_LT(late_share(""), 0.01);
  EXPECT_GT(late_share("DEPENDENCY \"-DADJUSTABLE_ESS_PULSE\""), 0.4);
  EXPECT_GT(late_share("DEPENDENCY \"-DESS_SOURCE_DURATION=8e-3\""), 0.4);
}

TEST(McStasIncludes, AnIncludedInstrumentBringsItsParametersAndCodeButNothingRemovable) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder.path("parts"));
  folder.write("parts/guide.instr",
               "DEFINE INSTRUMENT guide(a=1, b=2) DECLARE %{ double c; %} INITIALIZE %{ c = a + b; %} TRACE\n"
               "REMOVABLE COMPONENT test = Arm() AT (0, 0, 7) ABSOLUTE\n"
               "COMPONENT exit = Arm() AT (0, 0, c) RELATIVE PREVIOUS END");
  const Instrument instrument = read_instrument(folder.write(
      "main.instr",
      instr("%include \"guide.instr\"\nREMOVABLE COMPONENT COPY(x) = Arm() AT (0, 0, 0) ABSOLUTE",
            "SEARCH \"parts\" INITIALIZE %{ c *= 2; %}", "a=10")));
  EXPECT_THAT(names_of(instrument), ElementsAre("beam", "exit", "x_4"));
  EXPECT_EQ(instrument.name, "demo");
  EXPECT_EQ(instrument.sources.size(), 2);
  EXPECT_THAT(instrument.data_folders, ElementsAre("parts"));
  EXPECT_EQ(instrument.components[1].where.file, folder.path("parts/guide.instr"));
  EXPECT_EQ(simulate(instrument, options(1)).components[1].placement.origin.z, 24);
}

TEST(McStasIncludes, CFilesKeepTheirOwnLines) {
  const TemporaryFolder folder;
  folder.write("mine.h", "#define TWO 2\ndouble twice(double);\n%include \"mine\"\n");
  folder.write("mine.c", "double twice(double a) { return TWO * a; }\n");
  folder.write("start.c", "// a comment\nlength = twice(\n3);\n");
  const std::string path = folder.write(
      "main.instr",
      instr("COMPONENT end = Arm() AT (0, 0, length) ABSOLUTE",
            "DECLARE %{\n%include \"mine\"\ndouble length;\n%}\nINITIALIZE %{\n#include \"start.c\"\n"
            "length += 1;\n%}"));
  EXPECT_EQ(simulate(read_instrument(path), options(1)).components[1].placement.origin.z, 7);

  const auto refusal = [&] { return input_error_of([&] { Simulation(read_instrument(path), options()); }); };
  folder.write("start.c", "\n\n\nif (0)");
  folder.write("mine.c", "\ndouble twice(double a) { return none; }\n");
  EXPECT_THAT(refusal(), StartsWith(folder.path("mine.c:2: unknown name")));
  folder.write("start.c", "\n#define A\n");
  EXPECT_THAT(refusal(), StartsWith(folder.path("start.c:2: a file with directives")));
}

TEST(McStasIncludes, RefusesACycle) {
  const TemporaryFolder folder;
  folder.write("b.instr", "\n%include \"./a.instr\"");
  const std::string path = folder.write("a.instr", instr("%include \"b.instr\""));
  EXPECT_THAT(
      input_error_of([&] { read_instrument(path); }),
      AllOf(StartsWith(folder.path("b.instr:2: the files include each other")), HasSubstr("a.instr -> ")));
}

}  // namespace
}  // namespace psim::test
