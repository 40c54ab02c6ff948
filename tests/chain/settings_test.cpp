#include "lib/chain/settings.hpp"

#include <gmock/gmock.h>

#include "lib/formats/toml/reader.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<double> list_from(const std::string& value) {
  script::Program program({});
  program.run_setup({"double row[] = {1.5, 2.5, 3.5}; int counts[2] = {4, 5};", {}});
  const ComponentType type{.name = "Listed", .parameters = {{"values", "1", kUnset, Domain::kList, ""}}};
  const Instrument instrument =
      parse_toml_instrument(component("a", "Listed", "values = " + value), "t.toml");
  return Scope{program}.arguments(instrument.components[0], type)[0].list;
}

TEST(Settings, AListIsWrittenOutOrNamesAnArray) {
  EXPECT_THAT(list_from("[1, '2 * row[0]']"), ElementsAre(1, 3));
  EXPECT_THAT(list_from("'row + 1'"), ElementsAre(2.5, 3.5));
  EXPECT_THAT(list_from("'counts'"), ElementsAre(4, 5));
  EXPECT_THAT(list_from("'NULL'"), ElementsAre());
  EXPECT_THAT(input_error_of([] { list_from("2"); }), HasSubstr("give a list of numbers"));
}

TEST(Settings, TomlRefusesWhatMcStasRounds) {
  const std::string text = beam(4) + component("m", "L_monitor", "nL = 2.5\nLmin = 1\nLmax = 9\nsplit = 1.5");
  EXPECT_THAT(refusal(text), HasSubstr("give a whole number"));
  EXPECT_EQ(refusal("[instrument]\ndialect = 'mcstas'\n" + text), "");
}

TEST(Settings, ARepeatedComponentAsksTheOneBefore) {
  const Outcome outcome =
      run(component("first", "Slit", "radius = 1") +
              component("s", "Slit", "repeat = 3\nradius = '2 * COMP_GETPAR(previous, radius)'") +
              component("end", "Arm", "at = [0, 0, 'COMP_GETPAR(s, radius)']"),
          options(1));
  EXPECT_EQ(outcome.component("end").placement.origin.z, 8);
}

TEST(Settings, WordsForNeighboursNameNoComponent) {
  for (const char* name : {"previous", "absolute", "myself", "next"})
    EXPECT_THAT(refusal(component(name, "Arm")), HasSubstr("its own meaning"));
  for (const std::string reference : {"previous()", "previous(0)", "previous(2", "beam(2)"})
    EXPECT_THAT(refusal(beam(4) + component("a", "Arm", "relative = '" + reference + "'")),
                HasSubstr("number of steps"));
}

TEST(Settings, TomlListsAllMissingTypes) {
  EXPECT_THAT(refusal(component("a", "One", "file = 'a.dat'") + component("b", "Two")),
              AllOf(HasSubstr("'One'"), HasSubstr("'Two'")));
}

}  // namespace
}  // namespace psim::test
