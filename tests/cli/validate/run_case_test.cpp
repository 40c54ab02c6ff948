#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/validate/bench.hpp"
#include "tests/support/input_error.hpp"

namespace psim {
namespace {

using test::spot_case;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> verdicts_of(const std::vector<CaseResult>& results) {
  std::vector<std::string> verdicts;
  verdicts.reserve(results.size());
  for (const CaseResult& result : results) verdicts.emplace_back(name_of(result.verdict));
  return verdicts;
}

TEST(Validate, CatchesABiasOfTwoPerCent) {
  const test::ValidationBench bench;
  bench.write_reference("ref.nxs", 77, 800000);
  const auto results =
      bench.validate(spot_case("stored", "reference = 'ref.nxs'\nparameters.gain = 1.02", 400000) +
                     spot_case("theory", "totals.image = 0.5\nparameters.gain = 1.02", 400000) +
                     spot_case("honest", "reference = 'ref.nxs'\ntotals.image = 'gain / 2'", 400000));
  EXPECT_THAT(verdicts_of(results), ElementsAre("differs", "differs", "agrees"));
  EXPECT_GT(results[0].monitors[0].total.sigmas, results[0].monitors[0].total.limit);
  EXPECT_FALSE(suite_passes(results));
}

TEST(Validate, CatchesAShiftedHistogramWithTheRightTotal) {
  const test::ValidationBench bench;
  bench.write_reference("ref.nxs", 77, 200000);
  // The shift is a quarter of a bin.
  const std::string shifted = "reference = 'ref.nxs'\nparameters.shift = 0.001\n";
  const auto results = bench.validate(spot_case("shape", shifted, 100000) +
                                      spot_case("total", shifted + "totals_only = 'image'", 100000));
  EXPECT_THAT(verdicts_of(results), ElementsAre("differs", "agrees"));
  const Comparison& image = results[0].monitors.at(0);
  EXPECT_FALSE(image.total.is_too_large());
  EXPECT_TRUE(image.shape.value().is_too_large());
  EXPECT_THAT(image.note, HasSubstr("x from "));
}

TEST(Validate, PassesHonestRunsWithOtherSeedsAlsoAfterASplit) {
  const test::ValidationBench bench;
  std::filesystem::create_directory(bench.path("split"));
  bench.write_reference("plain.nxs", 77, 40000);
  for (int seed = 101; seed <= 103; ++seed)
    bench.write_reference(fmt::format("split/{}.nxs", seed), seed, 2000, {{"copies", "30"}});
  const std::string suite = spot_case("plain", "reference = 'plain.nxs'") +
                            spot_case("split", "reference = 'split'\nparameters.copies = 30", 1500);
  for (int seed = 1; seed <= 20; ++seed) {
    const auto results = bench.validate(suite, seed);
    EXPECT_TRUE(suite_passes(results)) << "seed " << seed << '\n' << validation_text(results);
  }
}

TEST(Validate, GoesOnAfterAFaultAndSaysWhatItWas) {
  const test::ValidationBench bench;
  bench.write("future.toml", test::component("a", "Flux_capacitor") + test::component("b", "Arm"));
  bench.write("broken.toml", test::component("a", "Arm", "extend = 'int n[2]; n[_uid] = 1; x = n[0];'"));
  const auto results = bench.validate(
      "[[case]]\ninstrument = 'future.toml'\ntotals.b = 1\n[[case]]\ninstrument = 'absent.toml'\ntotals.b = "
      "1\n"
      "[[case]]\ninstrument = 'broken.toml'\ntotals.b = 1\n" +
      spot_case("misspelt", "totals.imago = 0.5") + spot_case("short", "totals.image = 0.5", 30) +
      spot_case("no reference", "reference = 'absent.nxs'") + spot_case("good", "totals.image = 0.5"));
  EXPECT_THAT(verdicts_of(results), ElementsAre("lacks types", "bad input", "failed", "differs",
                                                "too few rays", "bad input", "agrees"));
  const std::string text = validation_text(results);
  EXPECT_THAT(text, HasSubstr("lacks types: Flux_capacitor\n"));
  EXPECT_THAT(text, HasSubstr("misspelt, imago: psim has no such output. Did you mean 'image'?"));
  EXPECT_THAT(text, HasSubstr("Agreement in 1 of 7 cases; differs: 1; too few rays: 1; lacks types: 1;"));
  EXPECT_FALSE(suite_passes({results.front(), results.back()}));

  const auto json = nlohmann::json::parse(validation_json(results));
  EXPECT_EQ(json["passes"], false);
  EXPECT_EQ(json["counts"]["bad input"], 2);
  EXPECT_EQ(json["cases"][0]["missing_types"][0], "Flux_capacitor");
  EXPECT_EQ(json["cases"][6]["monitors"][0]["total"]["sigma"], results[6].monitors[0].total.sigmas);
}

TEST(Validate, RefusesReferencesThatAreNotIndependentSeeds) {
  const test::ValidationBench bench;
  bench.write_reference("a.nxs", 5, 100);
  bench.write_reference("b.nxs", 5, 200);
  const auto results = bench.validate(spot_case("twice", "reference = ['a.nxs', 'b.nxs']") +
                                      spot_case("misspelt", "reference = 'a.nxs'\nignore = ['imag']"));
  EXPECT_THAT(results[0].message, ContainsRegex("b.nxs: its rays overlap those of .*a.nxs .psim's seed 5"));
  EXPECT_THAT(results[1].message, HasSubstr("suite.toml:11: the reference has no monitor 'imag'"));
}

TEST(Validate, TakesNoOtherMonitorForOneThatIsMissingOrUnreached) {
  const test::ValidationBench bench;
  bench.write("spot.toml", test::kSpotInstrument +
                               test::component("display", "Monitor", "xwidth = 1\nyheight = 1") +
                               test::component("aside", "Pol_monitor", "at = [5, 0, 0]\nmy = 1"));
  const auto results =
      bench.validate(spot_case("a", "totals.image_ = 0.5") + spot_case("b", "totals.display_ = 0.5") +
                     spot_case("c", "totals.display = 0.5") + spot_case("d", "totals.aside = 0"));
  EXPECT_THAT(verdicts_of(results), ElementsAre("differs", "differs", "agrees", "too few rays"));
}

TEST(Validate, JudgesATableOfTotalsAndCountsMissingTypesApart) {
  const test::ValidationBench bench;
  bench.write("future.toml", test::component("a", "Flux_capacitor"));
  const std::string rest = R"("ncount_per_seed": 10000, "monitors": {"image": [1.5, 0.007, 40000]}})";
  bench.write("totals.jsonl",
              "\xEF\xBB\xBF{\"instrument\": \"spot.toml\", \"arguments\": [\"gain=3\", \"--gravity\"], " +
                  rest + "\r\n\r\n{\"instrument\": \"future.toml\", \"arguments\": [], " + rest);
  const std::string table = "[[table]]\ntotals = 'totals.jsonl'\ninstruments = '.'\n";
  const auto results = bench.validate(table + "may_lack_types = true");
  EXPECT_THAT(verdicts_of(results), ElementsAre("agrees", "lacks types"));
  EXPECT_EQ(results[0].ncount, 40000U);
  EXPECT_EQ(bench.validate(table + "seeds = 7")[0].ncount, 70000U);
  EXPECT_TRUE(suite_passes(results));
  EXPECT_FALSE(suite_passes(bench.validate(table)));
  EXPECT_FALSE(suite_passes(bench.validate(table + "may_lack_types = true\nonly = 'fut*'")));
}

TEST(Validate, NamesTheFaultsOfASuite) {
  const test::ValidationBench bench;
  const auto fault = [&](const std::string& suite) {
    return test::input_error_of([&] { bench.validate(suite); });
  };
  EXPECT_THAT(fault(""), HasSubstr("the suite has no cases"));
  EXPECT_THAT(fault(spot_case("a", "referenc = 'x'")), HasSubstr("Did you mean 'reference'?"));
  EXPECT_THAT(fault(spot_case("a", "")), HasSubstr("suite.toml:1: this case has nothing to compare with"));
  EXPECT_THAT(fault(spot_case("a", "totals.b = 1") + spot_case("a", "totals.b = 1")),
              HasSubstr("suite.toml:6: the case on line 1 is also called 'a'"));
  EXPECT_THAT(fault(spot_case("a", "reference = '$PSIM_NOT_SET/x'")), HasSubstr("PSIM_NOT_SET is not set"));
  EXPECT_THAT(fault("false_alarm = 5"), HasSubstr("give a probability"));
  bench.write("totals.jsonl", "\n{\"instrument\": \"spot.toml\"}");
  EXPECT_THAT(fault("[[table]]\ntotals = 'totals.jsonl'\ninstruments = '.'"), HasSubstr("totals.jsonl:2: "));
}

}  // namespace
}  // namespace psim
