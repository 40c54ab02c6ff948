#include <cmath>
#include <set>

#include "tests/components/monitors/fixture.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {
namespace {

class EventLists : public ::testing::TestWithParam<Mode> {};

INSTANTIATE_TEST_SUITE_P(InEachMode, EventLists, ::testing::ValuesIn(kBothModes));

TEST_P(EventLists, EveryHitIsOneRowWhateverTheBuffers) {
  for (const std::size_t hits : {0, 1, 999, 1000, 1001, 20000}) {
    RunOptions batches = with_mode(GetParam(), options(20000, {{"hits", std::to_string(hits)}}));
    batches.innerloop = 1000;
    Outcome outcome = run("[parameters]\nhits = 0\n" + beam(4, "if (_uid >= hits) ABSORB;") +
                              nd_monitor("m", "list=100 neutron lambda t"),
                          batches);
    auto& columns = outcome.events["m"];
    EXPECT_EQ(outcome.rays("m"), hits);
    ASSERT_EQ(columns["ray_id"].size(), hits);
    EXPECT_EQ(std::set(columns["ray_id"].begin(), columns["ray_id"].end()).size(), hits);
    for (std::size_t row = 0; row < hits; ++row) {
      ASSERT_GT(columns["weight"][row], 0);
      ASSERT_NEAR(columns["wavelength"][row], 4, 1e-6);
    }
  }
}

TEST_P(EventLists, NoDefaultLimitHidesARay) {
  const Outcome outcome =
      run(beam(0.1, "t = 5;") + nd_monitor("m", "list all v vz energy k t") +
              nd_monitor("from", "list energy min=1") + nd_monitor("image", "list x v") +
              nd_monitor("pixels", "x v pixel") + nd_monitor("filtered", "list energy max=50"),
          with_mode(GetParam(), options(3)));
  ASSERT_EQ(outcome.events.at("m").at("v").size(), 3);
  EXPECT_NEAR(outcome.events.at("m").at("v")[0], 39560.34, 0.01);
  EXPECT_EQ(outcome.rays("from"), 3);
  EXPECT_EQ(outcome.rays("image"), 3);
  EXPECT_EQ(outcome.rays("image_x_v"), 3);
  EXPECT_EQ(outcome.events.at("pixels").at("pixel_id"), std::vector<double>(3, 10 + 20 * 19));
  EXPECT_EQ(outcome.rays("filtered"), 0);
}

TEST_P(EventLists, SeedsShareNoRay) {
  std::set<std::pair<double, double>> places;
  for (int seed = 1; seed <= 20; ++seed) {
    RunOptions seeded = with_mode(GetParam(), options(500));
    seeded.seed = seed;
    const auto columns = run(white_beam() + nd_monitor("m", "list x y t"), seeded).events.at("m");
    for (std::size_t row = 0; row < columns.at("x").size(); ++row)
      places.emplace(columns.at("x")[row], columns.at("y")[row]);
  }
  EXPECT_EQ(places.size(), 20 * 500);
}

TEST(NdEvents, PixelsCountAlongTheFirstVariableFirst) {
  const Outcome outcome = run(
      white_beam() +
          nd_monitor(
              "m",
              "mantid x limits=[0 0.01] bins=5, y bins=4, neutron pixel min=3000000000 t, list all neutrons",
              1, "xwidth = 0.02\nyheight = 0.02"),
      options(2000));
  const auto& columns = outcome.events.at("m");
  EXPECT_TRUE(agrees(outcome.intensity("m"), 0.5));
  ASSERT_EQ(columns.at("pixel_id").size(), outcome.rays("m"));
  for (std::size_t row = 0; row < outcome.rays("m"); ++row) {
    const double pixel =
        std::floor(columns.at("x")[row] / 0.002) + 5 * std::floor(columns.at("y")[row] / 0.005 + 2);
    ASSERT_EQ(columns.at("pixel_id")[row], 3e9 + pixel);
  }
}

TEST(NdEvents, UserVariablesKeepTheirNamesAndTypes) {
  const Outcome outcome = run(
      "[instrument]\nuservars = [\"int order\", \"intensity\"]\n" + beam(4, "order = -3; intensity = 0.5;") +
          nd_monitor("m", "user1 user2 source", 1,
                     "xwidth = 1\nyheight = 1\nuser1 = \"order\"\nuser2 = \"intensity\""),
      options(1));
  const std::vector<EventColumn>& columns = outcome.monitor("m").layout.columns;
  ASSERT_EQ(columns.size(), 12);
  EXPECT_TRUE(columns[0].is_integer);
  EXPECT_EQ(outcome.events.at("m").at("order").at(0), -3);
  EXPECT_EQ(outcome.events.at("m").at("user2").at(0), 0.5);  // NeXus has another use for "intensity".
  EXPECT_NEAR(outcome.events.at("m").at("vz").at(0), 989.0085, 1e-4);
}

TEST(NdEvents, KnowHowAUservarGoesWithTheWeight) {
  const auto kind_of = [](const std::string& script) {
    const Outcome outcome =
        run("[instrument]\nuservars = ['u', 'other']\nsetup = 'double rays = mcget_ncount(); double "
            "twice(double v) { return 2 * v; }'\n" +
                component("source", "Source_4PI", "lambda0 = 4\nextend = 'other = p;'") +
                component("arm", "Arm", "extend = '" + script + "'") +
                nd_monitor("m", "list user1", 0, "radius = 1\nuser1 = 'u'"),
            options(37));
    return outcome.scripts_overwrite_weight                      ? "neither"
           : outcome.monitor("m").layout.columns.at(0).is_weight ? "weight"
                                                                 : "plain";
  };
  for (const char* script :
       {"u = p;", "u = -2 * other * vz;", "double w = p; u = vz > 0 ? w : 0;", "u = other - p / 2;",
        "for (int k = 0; k < 3; k++) u += p;", "u = sqrt(p * other);"})
    EXPECT_STREQ(kind_of(script), "weight") << script;
  for (const char* script : {"", "u = twice(vz);", "u = p / other;", "u = p * mcget_ncount();",
                             "double w = p; w = t; u = w;", "u = p > 0;"})
    EXPECT_STREQ(kind_of(script), "plain") << script;
  for (const char* script : {"u = p + 1;", "u = log(p);", "u = p * p;", "u = vz > 0 ? p : t;",
                             "u = twice(p);", "u = p * rays;", "double a[2]; a[_uid % 2] = p; u = a[0];"})
    EXPECT_STREQ(kind_of(script), "neither") << script;
}

}  // namespace
}  // namespace psim::test
