// These functions round the results of a search to the digits that mean something.
#pragma once

#include "lib/runner/optimize/bounds.hpp"
#include "lib/runner/optimize/method/ranges.hpp"

namespace psim::optimize {

// Rounds each parameter to a power of ten that is at most a fifth of its leeway, as far as the conditions
// allow.
std::vector<script::Value> rounded_values(const Place& place, const std::vector<ParameterRange>& ranges,
                                          const Bounds& bounds, const Landscape& landscape);

// Gives the parameter its range around that value, its error and its profile, in its own unit. A cost times
// `sign` is a merit.
void describe_range(const ParameterRange& range, const script::Value& value, double sign,
                    FreeParameter& parameter);

}  // namespace psim::optimize
