// The method is tried on landscapes whose least cost is known, with noise that falls as rays are added.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "lib/runner/optimize/method/climb.hpp"
#include "lib/runner/optimize/method/ranges.hpp"

namespace psim::optimize {
namespace {

using Cost = std::function<double(const Place&)>;

class Method : public ::testing::Test {
 protected:
  // At the first scale a trial has this noise of its own, and as much again that it shares with its stream.
  Landscape landscape_of(std::size_t dimensions, const Cost& cost, double noise, const Cost& margin = {}) {
    const auto measure = [=, this](const Place& place, Sampling sampling) {
      ++trials;
      work += static_cast<double>(sampling.scale);
      const double deviation = noise / std::sqrt(static_cast<double>(sampling.scale));
      std::mt19937 shared(static_cast<unsigned>(std::int64_t{1000003} * seed + sampling.stream));
      std::normal_distribution<double> normal;
      std::vector<double> parts(kPartsOfTrial);
      for (double& part : parts) part = std::sqrt(kPartsOfTrial) * deviation * normal(shared);
      for (double& part : parts) part += std::sqrt(kPartsOfTrial) * deviation * normal(random);
      const double sum = std::reduce(parts.begin(), parts.end()), exact = cost(place);
      TrialOutcome outcome{.merit = {exact + sum / kPartsOfTrial, std::sqrt(2) * deviation}};
      for (std::size_t i = 0; i < kPartsOfTrial; ++i)
        outcome.partial_merits[i] = exact + (sum - parts[i]) / (kPartsOfTrial - 1);
      if (margin) outcome.margins = {{margin(place) + deviation * normal(random), deviation}};
      return outcome;
    };
    return {.steps = std::vector<double>(dimensions), .measure = measure, .most_scale = 4096};
  }

  // This peak is -1 at 0.3, 0.32 and so on. Its widths differ tenfold, and it lies askew.
  static double peak(const Place& place) {
    double square = 0, last = 0;
    for (std::size_t i = 0; i < place.size(); ++i) {
      const double offset = place[i] - 0.3 - 0.02 * static_cast<double>(i);
      square += std::pow((offset - 0.7 * std::exchange(last, offset)) * (i % 2 == 0 ? 0.5 : 5), 2);
    }
    return -1 / (1 + square);
  }

  unsigned seed = 1;
  std::mt19937 random{1};
  int trials = 0;
  double work = 0;
};

TEST_F(Method, FindsANarrowPeakBesideABoundAndAHole) {
  const auto cost = [](const Place& place) {
    return place[0] < 0.6 ? NAN : std::min(0.0, std::hypot(place[0] - 0.7, place[1] - 0.97) - 0.08);
  };
  const Summit summit = climb(landscape_of(2, cost, 0)).value();
  EXPECT_LT(cost(summit.place), -0.08 * 0.999);
  EXPECT_EQ(work, trials) << "without noise, no rays are added";
}

// The search aims to lose no more than a fraction of its tolerance of 1 %.
TEST_F(Method, ComesWithinHalfAPerCentOfANoisyPeak) {
  for (const std::size_t dimensions : {1, 2, 6, 20}) {
    for (seed = 1; seed <= (dimensions == 20 ? 1 : 4); ++seed) {
      trials = 0, work = 0;
      const Summit summit = climb(landscape_of(dimensions, peak, 0.04)).value();
      EXPECT_LT(peak(summit.place), -0.995) << dimensions;
      EXPECT_TRUE(summit.has_settled) << dimensions;
      EXPECT_LT(work, 0.8 * trials * static_cast<double>(summit.sampling.scale)) << "early trials are cheap";
    }
  }
}

TEST_F(Method, KeepsToItsTrialsAndItsRays) {
  for (const int most : {1, 2, 9, 30, 100}) {
    Landscape landscape = landscape_of(3, peak, 0.2);
    landscape.most_trials = most;
    landscape.most_scale = 2;
    trials = 0, work = 0;
    EXPECT_TRUE(climb(landscape).has_value());
    EXPECT_LE(trials, most);
    EXPECT_LE(work, 2 * trials);
  }
}

// On the circle x^2 + y^2 = 1/2, the sum x + y is greatest at x = y = 1/2.
TEST_F(Method, EndsOnTheEdgeOfAConditionAndTriesNothingBeyond) {
  const auto margin = [](const Place& place) { return 0.5 - place[0] * place[0] - place[1] * place[1]; };
  const auto cost = [&](const Place& place) {
    EXPECT_GE(margin(place), 0);
    return -place[0] - place[1] + place[2];
  };
  Landscape landscape = landscape_of(3, cost, 0.04);
  landscape.margins_at = [&](const Place& place) { return std::vector{margin(place)}; };
  Summit summit = climb(landscape).value();
  EXPECT_LT(cost(summit.place), -0.995);
  const std::vector<ParameterRange> ranges = find_ranges(landscape, summit);
  EXPECT_NEAR(margin({ranges[0].high, summit.place[1]}), 0, 1e-6);
}

TEST_F(Method, KeepsAConditionThatIsNoisyToo) {
  const auto margin = [](const Place& place) { return 0.5 - place[0] * place[0] - place[1] * place[1]; };
  const auto cost = [](const Place& place) { return -place[0] - place[1]; };
  for (seed = 1; seed <= 4; ++seed) {
    trials = 0, work = 0;
    const Summit summit = climb(landscape_of(2, cost, 0.04, margin)).value();
    EXPECT_GE(margin(summit.place), 0);
    EXPECT_LT(cost(summit.place), -0.99);
  }
}

TEST_F(Method, FindsWholeNumbersBesideRealOnes) {
  const auto cost = [](const Place& place) {
    EXPECT_NEAR(std::remainder(40 * place[0], 1), 0, 1e-9);
    return -1 + 0.02 * std::pow(40 * place[0] - 27, 2) + std::pow(place[1] - place[0], 2) +
           0.05 * std::abs(2 * place[2] - 1);
  };
  Landscape landscape = landscape_of(3, cost, 0.04);
  landscape.steps = {1.0 / 40, 0, 1.0 / 2};
  Summit summit = climb(landscape).value();
  EXPECT_DOUBLE_EQ(summit.place[0], 27.0 / 40);
  EXPECT_EQ(summit.place[2], 0.5);
  EXPECT_LT(cost(summit.place), -0.995);
  const ParameterRange range = find_ranges(landscape, summit)[0];
  EXPECT_EQ(range.low, summit.place[0]);
  EXPECT_EQ(range.high, summit.place[0]);
}

// The noise of a rise is a quarter of the tolerance, and so that of a range's end is an eighth of its
// distance.
TEST_F(Method, ARangeEndsWhereTheCostHasRisenByOnePerCent) {
  const auto cost = [](const Place& place) {
    return -1 + std::pow(place[0] - 0.4, 2) + 25 * std::pow(place[1] - 0.6, 2);
  };
  const Landscape landscape = landscape_of(3, cost, 0.04);
  Summit summit = climb(landscape).value();
  const std::vector<ParameterRange> ranges = find_ranges(landscape, summit);
  for (const auto& [i, half_width] : {std::pair(0, 0.1), std::pair(1, 0.02)})
    EXPECT_NEAR((ranges[i].high - ranges[i].low) / 2 / half_width, 1, 3.0 / 8 / std::sqrt(2));
  EXPECT_EQ(ranges[2].low, 0) << "the third parameter has no effect";
  EXPECT_EQ(ranges[2].high, 1);
}

// The sum of the two parameters has the error 0.002 and their difference 0.02, so each has 0.01005.
TEST_F(Method, AFitsErrorsAllowForCorrelations) {
  const auto chi2 = [](const Place& place) {
    return 40 + std::pow((place[0] + place[1] - 1) / 0.002, 2) +
           std::pow((place[0] - place[1] - 0.2) / 0.02, 2);
  };
  for (seed = 1; seed <= 4; ++seed) {
    Landscape landscape = landscape_of(2, chi2, 30);
    landscape.is_fit = true;
    Summit summit = climb(landscape).value();
    const std::vector<ParameterRange> ranges = find_errors(landscape, summit);
    for (const ParameterRange& range : ranges) EXPECT_NEAR(range.error / 0.01005, 1, 0.2);
    EXPECT_LT(chi2(summit.place), 40.5);
  }
}

}  // namespace
}  // namespace psim::optimize
