#include "lib/formats/toml/reader.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lib/formats/read.hpp"
#include "lib/instrument/component_keys.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::StartsWith;

const std::string kArm = "[[component]]\nname = 'a'\ntype = 'Arm'\n";  // This takes lines 1 to 3.

Instrument parsed(const std::string& text) { return parse_toml_instrument(text, "folder/test.toml"); }

std::string complaint(const std::string& text) {
  return test::input_error_of([&] { parse_toml_instrument(text, "t.toml"); });
}

TEST(TomlReader, ReadsTheHeader) {
  const std::string text =
      "[instrument]\nname = 'x'\ndescription = 'λ'\ngravity = true\nuservars = ['u',\n'v']\nsetup = 'int "
      "k;'\n" +
      kArm;
  const Instrument instrument = parsed(text);
  EXPECT_EQ(instrument.name, "x");
  EXPECT_EQ(instrument.description, "λ");
  EXPECT_TRUE(instrument.gravity);
  ASSERT_EQ(instrument.uservars.size(), 2);
  EXPECT_EQ(instrument.uservars[1].text, "v");
  EXPECT_EQ(instrument.uservars[1].where.line, 6);
  EXPECT_EQ(instrument.setup.at(0).text, "int k;");
  EXPECT_EQ(instrument.sources.at(0).text, text);
}

TEST(TomlReader, HasDefaults) {
  const Instrument instrument = parsed(kArm);
  EXPECT_EQ(instrument.name, "test");
  EXPECT_FALSE(instrument.gravity);
  const ComponentSpec& arm = instrument.components.at(0);
  EXPECT_EQ(arm.relative.name, "previous");
  EXPECT_EQ(arm.at[2].number, 0);
  EXPECT_EQ(arm.at[2].source.where.component, "a");
  EXPECT_FALSE(arm.rotated_relative || arm.repeat || arm.split || arm.when || arm.extend ||
               !arm.jumps.empty() || arm.on_cpu);
}

TEST(TomlReader, TypesParameters) {
  const Instrument instrument = parsed(kArm + R"([parameters]
z = 3
word = "al"
n = { default = 9007199254740993, type = "int", min = 1 }
needed = { unit = "m", doc = "Length", max = 2.5 }
)");
  const std::vector<Parameter>& parameters = instrument.parameters;
  ASSERT_EQ(parameters.size(), 4);
  EXPECT_EQ(parameters[0].default_value, script::Value(3.0));
  EXPECT_EQ(parameters[1].type, Parameter::Type::kString);
  EXPECT_EQ(parameters[2].default_value, script::Value(std::int64_t{9007199254740993}));
  EXPECT_EQ(parameters[2].min, 1);
  EXPECT_FALSE(parameters[3].default_value);
  EXPECT_EQ(parameters[3].unit, "m");
  EXPECT_EQ(parameters[3].doc, "Length");
  EXPECT_EQ(parameters[3].max, 2.5);
  EXPECT_EQ(parameters[3].where.line, 8);
}

TEST(TomlReader, KeepsTheFilesOrder) {
  const Instrument instrument = parsed(kArm + "z = 1\nb = 2\n[variables]\nq = 'c'\nc = 1\n");
  const auto named = [](const char* name) { return Field(&NamedSetting::name, name); };
  EXPECT_THAT(instrument.components[0].parameters, ElementsAre(named("z"), named("b")));
  EXPECT_THAT(instrument.variables, ElementsAre(named("q"), named("c")));
  EXPECT_EQ(instrument.variables[0].value.form, Setting::Form::kExpression);
}

TEST(TomlReader, ReadsEveryKeyOfAComponent) {
  const Instrument instrument = parsed(kArm + R"(at = [1, 2.5, "d"]
rotated = [0, "kink", 0]
relative = "absolute"
rotated_relative = "other"
repeat = 4
when = "x > 0"
extend = "p = 1;"
group = "blades"
split = "auto"
jump = { to = "myself", iterate = 5 }
device = "cpu"
)");
  const ComponentSpec& spec = instrument.components.at(0);
  EXPECT_EQ(spec.at[1].number, 2.5);
  EXPECT_EQ(spec.at[2].form, Setting::Form::kQuoted);
  EXPECT_EQ(spec.rotated[1].source.text, "kink");
  EXPECT_EQ(spec.relative.name, "absolute");
  EXPECT_EQ(located(spec.rotated_relative->where, spec.rotated_relative->name),
            "folder/test.toml:7: component 'a': other");
  EXPECT_EQ(spec.repeat->number, 4);
  EXPECT_EQ(spec.when->text, "x > 0");
  EXPECT_EQ(spec.extend->text, "p = 1;");
  EXPECT_EQ(spec.group, "blades");
  EXPECT_EQ(spec.split->source.text, "auto");
  EXPECT_EQ(spec.jumps.at(0).to.name, "myself");
  EXPECT_EQ(spec.jumps.at(0).iterate->number, 5);
  EXPECT_TRUE(spec.on_cpu);
  EXPECT_TRUE(spec.parameters.empty());
}

TEST(TomlReader, ReadsTheFormsOfAComponentsParameter) {
  const auto values =
      parsed(kArm + "on = true\nfile = { expr = 'f' }\nrepeat_ = 2\nwidth_ = 1\n").components[0].parameters;
  ASSERT_EQ(values.size(), 4);
  EXPECT_EQ(values[0].value.number, 1);
  EXPECT_EQ(values[1].value.form, Setting::Form::kExpression);
  EXPECT_EQ(values[2].name, "repeat");
  EXPECT_EQ(values[3].name, "width_");
  EXPECT_EQ(parameter_key("repeat"), "repeat_");
  EXPECT_EQ(parameter_key("width"), "width");
}

TEST(TomlReader, GivesRunSettingsAsTheyWouldBeTyped) {
  const Instrument instrument =
      parsed(kArm + "[run]\nncount = 1e10\nseed = 9223372036854775807\ngpus = [0, 1]\njson = true\n");
  const auto value = [](const char* text) { return Field(&RunSetting::value, text); };
  EXPECT_THAT(instrument.run,
              ElementsAre(value("10000000000"), value("9223372036854775807"), value("0,1"), value("true")));
}

TEST(TomlReader, PlacesAScriptAtItsFirstCharacter) {
  const auto line_of = [](const std::string& key) {
    return parsed(kArm + key).components[0].extend->where.line;
  };
  EXPECT_EQ(line_of("extend = '''p = 1;'''\n"), 4);
  EXPECT_EQ(line_of("extend = '''p = 1;\nt = 0;'''\n"), 4);
  EXPECT_EQ(line_of("extend = '''\np = 1;\n'''\n"), 5);
  EXPECT_EQ(line_of("extend = \"\"\"\r\np = 1;\r\n\"\"\"\r\n"), 5);
}

TEST(TomlReader, TakesAFileAsWindowsSavesIt) {
  const Instrument instrument = parsed("\xEF\xBB\xBF# Å\r\n[[component]]\r\n\tname = 'a'\r\ntype = 'Arm'");
  EXPECT_EQ(instrument.components.at(0).type_where.line, 4);
  EXPECT_THAT(complaint(kArm + "when = \"\xC5ngstr\xF6m\""), HasSubstr("Save it as UTF-8"));
  EXPECT_THAT(complaint("\xFF\xFE#"), HasSubstr("UTF-16"));
}

TEST(TomlReader, RefusesWhatIsMalformed) {
  struct Case {
    std::string text, start, remedy;  // The text follows kArm.
  };
  const std::vector<Case> cases = {
      {"width = 0,5", "t.toml:4: not valid TOML", "width = 0,5"},
      {R"(file = "C:\data\m3.dat")", "t.toml:4: not valid TOML", "Write a path with /"},
      {"[paramters]", "t.toml:4: unknown key 'paramters'", "Did you mean 'parameters'?"},
      {"[instrument]\ngravty = true", "t.toml:5: unknown key 'gravty'", "Did you mean 'gravity'?"},
      {"[instrument]\ngravity = 'yes'", "t.toml:5: gravity = \"yes\"", "true or false"},
      {"[instrument]\nuservars = 'u'", "t.toml:5: uservars = \"u\"", "a list"},
      {"[instrument]\nname = ''", "t.toml:5: name = \"\"", "give a name"},
      {"[instrument]\nname = \"a\\u0000\"", "t.toml:5: name = ", "U+0000"},
      {"[parameters]\nm = { defualt = 1 }", "t.toml:5: unknown key 'defualt'", "Did you mean 'default'?"},
      {"[parameters]\nm = inf", "t.toml:5: m = inf", "finite"},
      {"[parameters]\nm = { default = 1.5, type = 'int' }", "t.toml:5: default = 1.5", "whole number"},
      {"[parameters]\nm = { type = 'doubel' }", "t.toml:5: type = \"doubel\"", "Did you mean 'double'?"},
      {"[parameters]\nm = { min = 2, max = 1 }", "t.toml:5: min = 2", "max = 1"},
      {"[parameters]\nm = { default = '2', min = 1 }", "t.toml:5: min = 1", "a string has no limits"},
      {"[parameters]\nslit-width = 1", "t.toml:5: 'slit-width' cannot be used", "letters, digits"},
      {"[variables]\n2theta = '1'", "t.toml:5: '2theta' cannot be used", "start with a digit"},
      {"[run]\nseed = 1979-05-27", "t.toml:5: seed = (a date or time)", "expected a number"},
      {"width = nan", "t.toml:4: component 'a': width = nan", "finite"},
      {"width = [[1, 2]]", "t.toml:4: component 'a': width = [1, 2]", "expected a number"},
      {"width = { exp = 'w' }", "t.toml:4: component 'a': unknown key 'exp'", "Did you mean 'expr'?"},
      {"at = [0,\n1, -inf]", "t.toml:5: component 'a': at = -inf", "finite"},
      {"at = [0, 1]", "t.toml:4: component 'a': at = [0, 1]", "three values"},
      {"rotate = [0, 1, 0]", "t.toml:4: component 'a': unknown key 'rotate'", "Did you mean 'rotated'?"},
      {"device = 'gpu'", "t.toml:4: component 'a': device = \"gpu\"", "\"cpu\""},
      {"jump = { to = 'a' }", "t.toml:4: component 'a': jump", "iterate = n"},
      {"jump = { to = 'a', when = '1', iterate = 2 }", "t.toml:4: component 'a': jump", "iterate = n"},
      {"jump = { when = '1' }", "t.toml:4: component 'a': jump", "to = "},
      {"[[component]]\ntype = 'Arm'", "t.toml:4: this [[component]] has no name", "Add a line"},
      {"[[component]]\nname = 'b'", "t.toml:4: component 'b': this [[component]] has no type", "Add a line"},
      {"[[component]]\nnmae = 'b'", "t.toml:5: unknown key 'nmae'", "Did you mean 'name'?"},
      {"[[component]]\nname = 'my slit'", "t.toml:5: name = \"my slit\"", "letters, digits"},
  };
  for (const Case& bad : cases) {
    EXPECT_THAT(complaint(kArm + bad.text), StartsWith(bad.start));
    EXPECT_THAT(complaint(kArm + bad.text), HasSubstr(bad.remedy));
  }
  EXPECT_THAT(complaint(""), HasSubstr("no components"));
  EXPECT_THAT(complaint("[component]\nname = 'a'"), HasSubstr("double brackets"));
}

TEST(TomlReader, CountsOnlyTheDotsOfAKey) {
  std::string numbers, key;
  for (int i = 0; i < 1100; ++i) {
    numbers += "0.5 ";
    key += "'='.";
  }
  for (const std::string& value : {"'\\' # " + numbers, "\"\\\"" + numbers + '"',
                                   "'''\n' " + numbers + "''''", "\"\"\"\n" + numbers + "\"\"\""}) {
    EXPECT_EQ(complaint(fmt::format("instrument.description = {}\n{}", value, kArm)), "");
    EXPECT_THAT(complaint(fmt::format("a = {}\n{}a = 1", value, key)), HasSubstr("1000 parts"));
  }
}

TEST(ReadInstrument, ReadsAFileOrSaysWhyNot) {
  const test::TemporaryFolder folder;
  const std::string long_comment = '#' + std::string(100000, '-') + '\n';
  EXPECT_EQ(read_instrument(folder.write("long.toml", long_comment + kArm)).components.size(), 1);
  const auto failure = [](const std::string& path) {
    return test::input_error_of([&] { read_instrument(path); });
  };
  EXPECT_THAT(failure(folder.path("absent.toml")),
              HasSubstr("absent.toml: cannot read the instrument: No such file"));
  EXPECT_THAT(failure(folder.path()), HasSubstr("this is a folder"));
  EXPECT_THAT(failure("out.nxs"), HasSubstr("psim show"));
}

}  // namespace
}  // namespace psim
