// These functions compare trials that have had the same rays.
#pragma once

#include <span>

#include "lib/runner/optimize/method/region.hpp"

namespace psim::optimize {

struct Sample {
  Point point;
  Sampling sampling;
  TrialOutcome outcome;
  double weight = 1;  // A parabola heeds the sample so much.

  double cost() const { return outcome.merit.value; }
  bool has_failed() const;
};

struct Standing {
  // These costs include a penalty for broken conditions. That of a failed trial is infinite.
  std::vector<double> costs;
  // These two describe the better trials: the standard deviation of their costs, and the noise's part in
  // that.
  double spread = 0, noise = 0;
  Estimate best;  // This is the cost of the best trial, without its penalty, and a typical error.
};

Standing standing_of(std::span<const Sample> samples);

// Returns the noise in a cost that other trials with the same rays do not share.
double unshared_noise(std::span<const Sample* const> samples);

// Returns how far a trial is from keeping all conditions by at least their errors. It is 0 if it does.
double shortfall_of(const Sample& sample);

// Returns the best trial of those that keep the conditions, or else the one that comes nearest.
const Sample& winner_of(std::span<const Sample> samples);

// Returns the indices of the costs, with the least first.
std::vector<std::size_t> order_of(const std::vector<double>& costs);

}  // namespace psim::optimize
