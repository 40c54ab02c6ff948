// These tests add a type at run time, with a kernel that is not in kernels/.
#include "lib/components/catalogue.hpp"

#include <gmock/gmock.h>

#include "lib/formats/toml/reader.hpp"
#include "tests/components/dimmer.hpp"
#include "tests/support/input_error.hpp"

namespace psim::test {

TEST(Catalogue, AnAddedTypeRuns) {
  const RunResult result = simulate(with_dimmer("Dimmer", "share = 0.25"));
  EXPECT_TRUE(agrees(result.monitors.at(0).estimate(result.monitors.at(0).total), 0.25));
  EXPECT_EQ(result.components.at(1).type, "Dimmer");
}

TEST(Catalogue, ItsParametersAreChecked) {
  EXPECT_THAT(input_error_of([] { simulate(with_dimmer("Dimmer", "share = 2")); }),
              ::testing::HasSubstr("share = 2"));
}

TEST(Catalogue, AnAddedTypeHidesABuiltInOneForItsOwnInstrumentAlone) {
  const RunResult result = simulate(with_dimmer("Slit", "share = 0.5"));
  EXPECT_TRUE(agrees(result.monitors.at(0).estimate(result.monitors.at(0).total), 0.5));
  EXPECT_THAT(refusal(component("part", "Slit", "share = 0.5")), ::testing::HasSubstr("share"));
  EXPECT_THAT(refusal(component("part", "Dimmer")), ::testing::HasSubstr("no component type 'Dimmer'"));
}

TEST(Catalogue, EveryTypeThatIsDrawnHasARole) {
  for (const ComponentType* type : Catalogue::built_in().types())
    EXPECT_TRUE(!type->outline || type->role != Role::kMarker) << type->name;
}

}  // namespace psim::test
