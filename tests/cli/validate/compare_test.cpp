#include "lib/cli/validate/compare.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace psim {
namespace {

// The peak has sparse tails and uneven weights. Each source ray is split into copies that land near it.
Reading split_peak(std::mt19937& random, int ncount, int copies, bool squares_each_hit) {
  constexpr int kBins = 40;
  std::normal_distribution<double> normal;
  std::vector<double> sums(kBins + 1), squares(kBins + 1), hits(kBins + 1);  // The last is the total.
  for (int ray = 0; ray < ncount; ++ray) {
    const double place = 20 + 4 * normal(random);
    const double weight = std::exp(normal(random)) / copies / ncount;
    std::fill(hits.begin(), hits.end(), 0);
    for (int copy = 0; copy < copies; ++copy) ++hits[std::clamp(int(place + 0.3 * copy), 0, kBins - 1)];
    hits[kBins] = copies;
    for (int bin = 0; bin <= kBins; ++bin) {
      sums[bin] += hits[bin] * weight;
      squares[bin] += (squares_each_hit ? 1 : hits[bin]) * hits[bin] * weight * weight;
    }
  }
  Reading reading{.ncount = 1.0 * ncount, .has_repeated_hits = true, .squares_each_hit = squares_each_hit};
  reading.axes.push_back({"x", "m", "", 0, kBins, kBins});
  for (int bin = 0; bin <= kBins; ++bin) {
    const double mean_squared = squares_each_hit ? 0 : sums[bin] * sums[bin] / ncount;
    reading.bins.push_back({sums[bin], std::sqrt(squares[bin] - mean_squared)});
  }
  reading.total = reading.bins.back();
  reading.bins.pop_back();
  return reading;
}

Expectation expecting(const Reading& reading) { return {"monitor", 0, {reading}}; }

TEST(Compare, FindsTheLimitForAProbability) {
  EXPECT_NEAR(sigmas_for_probability(0.05), 1.959964, 1e-6);
  EXPECT_NEAR(sigmas_for_probability(5.733031e-7), 5, 1e-6);
}

TEST(Compare, KeepsFalseAlarmsRareWithCorrelatedBinsAndUnderstatedErrors) {
  constexpr int kTrials = 100;
  constexpr double kFalseAlarm = 0.02;
  std::mt19937 random(1);
  for (const bool squares_each_hit : {false, true}) {
    int alarms = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const Reading run = split_peak(random, 800, 16, false);
      const Reading reference = split_peak(random, 800, 16, squares_each_hit);
      alarms += compare(run, expecting(reference), kFalseAlarm).verdict == Verdict::kDiffers ? 1 : 0;
    }
    EXPECT_LE(alarms, 8);  // At most 2 are expected, and then 9 come once in 5000 times.
  }
}

TEST(Compare, TakesTheScatterOfSeedsWhereItExceedsTheirErrors) {
  Expectation expected{"monitor"};
  for (const double total : {0.99, 1.01, 0.97, 1.03})
    expected.seeds.push_back({.total = {total, 1e-4}, .ncount = 1e6});
  const Comparison result = compare({.total = {1.02, 1e-4}, .ncount = 4e6}, expected, 1e-3);
  EXPECT_DOUBLE_EQ(result.reference.value, 1);
  EXPECT_NEAR(result.reference.error, std::sqrt(0.002 / 3 / 4), 1e-12);
  EXPECT_EQ(result.verdict, Verdict::kAgrees);
}

TEST(Compare, DoesNotLetALargeErrorPassForAgreement) {
  const Reading wild{.total = {3, 2}, .ncount = 1e6};
  EXPECT_EQ(compare(wild, expecting({.total = {1, 0.001}, .ncount = 1e6}), 1e-3).verdict,
            Verdict::kTooFewRays);
  EXPECT_EQ(compare(wild, expecting({.total = {1, 0.7}, .ncount = 1e6}), 1e-3).verdict,
            Verdict::kVagueReference);
  const Reading empty{.ncount = 1e6};
  EXPECT_EQ(compare(empty, expecting({.total = {1, 0.001}, .ncount = 1e6}), 1e-3).verdict, Verdict::kDiffers);
  EXPECT_EQ(compare(empty, expecting(empty), 1e-3).verdict, Verdict::kVagueReference);
  EXPECT_EQ(compare(empty, expecting({}), 1e-3).verdict, Verdict::kAgrees);  // Theory says 0 too.
}

TEST(Compare, FindsNoAgreementInAMeanOfNothing) {
  const Reading zero{.ncount = 1e6, .is_mean = true};
  const Reading nothing{.ncount = 1e6, .is_mean = true, .is_unreached = true};
  EXPECT_EQ(compare(zero, expecting(zero), 1e-3).verdict, Verdict::kAgrees);
  EXPECT_EQ(compare(nothing, expecting(zero), 1e-3).verdict, Verdict::kTooFewRays);
  EXPECT_EQ(compare(zero, expecting(nothing), 1e-3).verdict, Verdict::kVagueReference);
  EXPECT_EQ(compare(nothing, expecting(nothing), 1e-3).verdict, Verdict::kVagueReference);
}

TEST(Compare, MissesTheBinsOfAHistogramButNotOfAMeanOrAList) {
  std::mt19937 random(2);
  const Expectation expected = expecting(split_peak(random, 2000, 1, false));
  const Estimate total = expected.seeds[0].total;
  const Comparison plain = compare({.total = total, .ncount = 2000}, expected, 1e-3);
  EXPECT_EQ(plain.verdict, Verdict::kDiffers);
  EXPECT_THAT(plain.note, ::testing::HasSubstr("no bins against 40 bins"));
  EXPECT_EQ(compare({.total = total, .ncount = 2000, .is_mean = true}, expected, 1e-3).verdict,
            Verdict::kAgrees);
  EXPECT_EQ(compare({.total = total, .ncount = 2000, .is_list = true}, expected, 1e-3).verdict,
            Verdict::kAgrees);
}

TEST(Compare, ReadsLimitsInTheirUnits) {
  std::mt19937 random(2);
  const Reading run = split_peak(random, 2000, 1, false);
  Reading reference = run;
  reference.axes[0].high *= 100;
  const Comparison other_limits = compare(run, expecting(reference), 1e-3);
  EXPECT_EQ(other_limits.verdict, Verdict::kDiffers);
  EXPECT_THAT(other_limits.note,
              ::testing::HasSubstr("40 bins from 0 to 40 [m] against 40 bins from 0 to 4000"));
  reference.axes[0].unit = "cm";
  EXPECT_EQ(compare(run, expecting(reference), 1e-3).verdict, Verdict::kAgrees);
}

TEST(Compare, LeavesOutBinsWhoseErrorsUnderflow) {
  Reading run{.total = {1, 0.01}, .ncount = 1e4};
  run.axes.push_back({"x", "m", "", 0, 1, 2});
  run.bins = {{1, 0.01}, {1e-187, 0}};
  Reading reference = run;
  reference.bins[1] = {};
  EXPECT_EQ(compare(run, expecting(reference), 1e-3).verdict, Verdict::kAgrees);
}

TEST(Compare, FollowsTheRuleForTablesToItsEdges) {
  const Expectation expected = expecting({.total = {1000, 1}, .ncount = 8e6});
  const auto agrees = [&](double value, double error) {
    return compare_by_table_rule({.total = {value, error}, .ncount = 1e6}, expected).verdict ==
           Verdict::kAgrees;
  };
  // Each pair is the run's error, and the variance that the rule makes of it and the reference's error.
  for (const auto& [error, variance] : {std::pair{0.1, 1 + 8.0}, {5.0, 1 + 25.0}, {100.0, 1 + 72.0}}) {
    const double edge = 4.5 * std::sqrt(variance) + 2;
    EXPECT_TRUE(agrees(1000 + edge - 1e-6, error));
    EXPECT_FALSE(agrees(1000 + edge + 1e-6, error));
    EXPECT_FALSE(agrees(1000 - edge - 1e-6, error));
  }
  EXPECT_FALSE(agrees(std::nan(""), 1));
}

TEST(Compare, DoesNotLetAShortRunPassTheRuleForTables) {
  const auto verdict = [](double reference_error, double value, double ncount) {
    const Expectation expected = expecting({.total = {1000, reference_error}, .ncount = 8e6});
    return compare_by_table_rule({.total = {value, 0}, .ncount = ncount}, expected).verdict;
  };
  EXPECT_EQ(verdict(1, 0, 10), Verdict::kTooFewRays);
  // Sigma is sqrt(1 + 8e6 / 800), just over 10 %.
  EXPECT_EQ(verdict(1, 1000, 800), Verdict::kTooFewRays);
  EXPECT_EQ(verdict(1, 1000, 801), Verdict::kAgrees);
  EXPECT_EQ(verdict(1, 0, 800), Verdict::kDiffers);
  // The table's own ncount is enough, however wide its rule.
  EXPECT_EQ(verdict(50, 1000, 1e6), Verdict::kAgrees);
}

}  // namespace
}  // namespace psim
