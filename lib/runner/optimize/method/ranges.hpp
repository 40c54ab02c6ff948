// These functions find how well a summit's place is defined. Their numbers are in the unit cube, and of
// costs.
#pragma once

#include "lib/runner/optimize/method/landscape.hpp"

namespace psim::optimize {

struct ParameterRange {
  double low = NAN, high = NAN, error = NAN;
  double leeway = 0;  // A change of much less than this does not matter to the cost.
  std::vector<ProfilePoint> profile{};
};

// Moves each parameter alone, until the cost has risen by the tolerance or a bound or a condition is met.
std::vector<ParameterRange> find_ranges(const Landscape& landscape, Summit& summit);

// Returns the share of the variance in a chi-squared that is the simulation's, and not the data's.
double simulations_share_in(const Estimate& chi2);

// Fits parabolas to a chi-squared around the summit, and moves the summit to the bottom. The errors allow for
// the correlations between the parameters.
std::vector<ParameterRange> find_errors(const Landscape& landscape, Summit& summit);

}  // namespace psim::optimize
