// The method of a search knows nothing of instruments. It looks for the least cost in the unit cube, and sees
// that cost only through a Landscape.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lib/results/search.hpp"

namespace psim::optimize {

using Place = std::vector<double>;

// This says which rays a trial gets: the first of a stream, and `scale` times as many as at the start.
struct Sampling {
  std::int64_t stream = 0;
  std::uint64_t scale = 1;

  bool operator==(const Sampling&) const = default;
};

struct Landscape {
  // Each dimension has one of these. It is the distance between whole numbers, or 0 for a real parameter.
  std::vector<double> steps;
  // The outcome's merit is the cost.
  std::function<TrialOutcome(const Place&, Sampling)> measure;
  std::optional<Place> guess{};
  int most_trials = 0;  // With 0, the number follows from the dimensions.
  std::uint64_t most_scale = 1;
  double smallest_step = 1e-6;
  bool is_fit = false;  // The cost is then a chi-squared.
  // This gives the margins of the conditions that need no rays. A place is allowed if none is negative or
  // NaN.
  std::function<std::vector<double>(const Place&)> margins_at = [](const Place&) {
    return std::vector<double>();
  };
  // This says whether so many trials would still leave that share of the time.
  std::function<bool(double trials, std::uint64_t scale, double share_left)> has_time_for =
      [](double, std::uint64_t, double) { return true; };
  // This is told of the best place so far, once that has been measured with fresh rays.
  std::function<void(const Place&, Sampling)> report = [](const Place&, Sampling) {};

  // Returns the wanted scale, or as much of it as the limits allow.
  std::uint64_t affordable(double wanted, double trials, double share_left) const {
    std::uint64_t scale = 1;
    while (static_cast<double>(scale) < wanted && 2 * scale <= most_scale &&
           has_time_for(trials, 2 * scale, share_left))
      scale *= 2;
    return scale;
  }
};

// A summit is where a search has ended.
struct Summit {
  Place place;
  // This matrix, in rows, turns normal numbers into steps like those that the search took last.
  std::vector<double> shape{};
  Sampling sampling{};       // This stream and all later ones are fresh.
  double noise = 0;          // At that scale, trials with common rays scatter so much about each other.
  double error = 0;          // At the scale 1, the cost has this error.
  double tolerance = 0;      // A cost that is higher by less than this counts as about as good.
  bool has_climbed = false;  // If this is false, the place is only the best of those that were spread.
  bool has_settled = false;
};

}  // namespace psim::optimize
