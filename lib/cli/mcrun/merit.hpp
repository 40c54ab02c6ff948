#pragma once

#include "lib/cli/options.hpp"
#include "lib/results/export/mccode_dataset.hpp"

namespace psim::mcrun {

// Returns the sum of --optimize-eval over the monitors that count. Throws an InputError if the expression is
// faulty, or if --optimize-monitor names no monitor.
double merit_of(const Request& request, Particle particle, const std::vector<mccode::Dataset>& datasets);

}  // namespace psim::mcrun
