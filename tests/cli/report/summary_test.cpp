#include "lib/cli/report/summary.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "lib/cli/report/json.hpp"

namespace psim {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

RunResult example_result() {
  RunResult result{
      .name = "demo\x1b", .ncount = 4294967301, .seed = 9223372036854775807, .has_traffic = true};
  result.seconds = {0.25, 2, 2.5};
  result.components = {{.name = "source", .rays_entering = 1000},
                       {.name = "slit", .rays_entering = 1000, .intensity_entering = 8, .loop_limit = 3},
                       {.name = "psd", .rays_entering = 250, .intensity_entering = 1, .not_a_number = 7}};
  result.monitors = {
      {.layout = {.name = "psd"}, .total = {4294967301, 1e10 / 3, 1e15}, .ncount = result.ncount},
      {.layout = {.name = "empty\xff"}, .ncount = result.ncount}};
  return result;
}

std::string json_of(const RunResult& result, bool losses) {
  return summary_json(result, losses, {.points = {{kDone}}});
}

TEST(Summary, GivesTotals) {
  const std::string text = summary_text(example_result(), false);
  EXPECT_THAT(text, HasSubstr("demo\\x1b: 4294967301 rays, seed 9223372036854775807, cpu, fused, double"));
  EXPECT_THAT(text, ContainsRegex("psd +7.76102e-01 +7.36e-03 +1/s +0.95 % +4294967301\n"));
  EXPECT_THAT(text, HasSubstr("0.00000e+00  0.00e+00  1/s          -"));
  EXPECT_THAT(text, Not(HasSubstr("slit")));
}

TEST(Summary, GivesLossesAsSharesOfThePreviousComponent) {
  const std::string text = summary_text(example_result(), true);
  EXPECT_THAT(text, ContainsRegex("slit +1000 +100.0 % +8.0000e.00 +- +0 +3 +0\n"));
  EXPECT_THAT(text, ContainsRegex("psd +250 +25.0 % +1.0000e.00 +12.5 % +0 +0 +7\n"));
}

TEST(Summary, GivesLargeGainsAsFactors) {
  RunResult result = example_result();
  result.components[2].rays_entering = 50000;
  EXPECT_THAT(summary_text(result, true), ContainsRegex("psd +50000 +50 x "));
}

TEST(Summary, DoesNotPassOffUncountedTrafficAsZero) {
  RunResult result = example_result();
  result.has_traffic = false;
  result.components = {{.name = "slit", .loop_limit = 3}};
  EXPECT_THAT(summary_text(result, true), ContainsRegex("slit +- +- +- +- +0 +3 +0\n"));
  EXPECT_TRUE(nlohmann::json::parse(json_of(result, true))["losses"][0]["rays"].is_null());
}

TEST(Summary, InJsonIsExactAndInOrder) {
  const RunResult result = example_result();
  const auto json = nlohmann::ordered_json::parse(json_of(result, true));
  const Estimate psd = result.monitors[0].estimate(result.monitors[0].total);
  EXPECT_EQ(json["seed"].get<std::uint64_t>(), result.seed);
  EXPECT_EQ(json["seconds"]["trace"].get<double>(), 2);
  EXPECT_EQ(json["monitors"].begin().key(), "psd");
  EXPECT_EQ(json["monitors"]["psd"]["intensity"].get<double>(), psd.value);
  EXPECT_EQ(json["monitors"]["psd"]["error"].get<double>(), psd.error);
  EXPECT_EQ(json["monitors"]["psd"]["rays"].get<std::uint64_t>(), 4294967301);
  EXPECT_TRUE(json["monitors"].contains("empty\uFFFD"));
  EXPECT_EQ(json["losses"][2]["rays"].get<int>(), 250);
  EXPECT_EQ(json["losses"][2]["not_a_number"].get<int>(), 7);
  EXPECT_THAT(json_of(result, false), Not(HasSubstr("losses")));
}

TEST(Summary, FoldsARepeatIntoOneRowOfLosses) {
  const RunResult result{.has_traffic = true,
                         .components = {{"g_0", "Guide", {}, 100, 8, 1, 0, 0, "g"},
                                        {"g_1", "Guide", {}, 80, 6, 2, 0, 0, "g"},
                                        {"g_2", "Guide", {}, 50, 4, 4},
                                        {"end", "Arm", {}, 25, 1}}};
  const std::string table = loss_table(result);
  EXPECT_THAT(table,
              ::testing::ContainsRegex("\ng \\(x 2\\) +100 +- +8.0000e\\+00 +- +3 +0 +0\ng_2 +50 +50.0 %"));
  EXPECT_EQ(std::count(table.begin(), table.end(), '\n'), 4);
}

}  // namespace
}  // namespace psim
