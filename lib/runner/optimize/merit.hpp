// A figure of merit is an expression of the parameters and, for each monitor, of NAME (its total),
// NAME_error, NAME_rays and, if it has one axis, NAME_mean and NAME_width along that.
#pragma once

#include <string>
#include <vector>

#include "lib/results/run_result.hpp"

namespace psim {

// Returns NaN if the merit is not finite or divides an integer by 0. Throws an InputError for faulty text.
double merit_of(const std::string& expression, const RunResult& result);

// The parts must be of equal size. The error is the jackknife's, which also holds for a ratio of monitors
// that count the same rays.
Estimate merit_with_error(const std::string& expression, const std::vector<RunResult>& parts);

// Returns the monitors that the merit reads. It returns none if the merit reads a count of rays or an error,
// whose meaning aiming would change.
std::vector<std::string> monitors_to_aim_at(const std::string& expression, const RunResult& result);

// Drops the bins that no merit reads.
RunResult without_images(RunResult result);

}  // namespace psim
