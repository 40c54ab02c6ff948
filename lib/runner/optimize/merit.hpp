// A figure of merit: an expression of the parameters and, for each monitor, of NAME (its total), NAME_error,
// NAME_rays and, if it has one axis, NAME_mean and NAME_width along that.
#pragma once

#include <string>
#include <vector>

#include "lib/results/run_result.hpp"

namespace psim {

// NaN where it is not finite or has no value, as for an integer over 0. A fault in its text is an InputError.
double merit_of(const std::string& expression, const RunResult& result);

// For a run in parts of equal size. The error is the jackknife's, which holds also for a ratio of monitors
// that count the same rays.
Estimate merit_with_error(const std::string& expression, const std::vector<RunResult>& parts);

// Drops the bins that no merit reads.
RunResult without_images(RunResult result);

}  // namespace psim
