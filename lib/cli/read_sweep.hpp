// These functions read sweeps as users give them, and throw an InputError for any fault.
#pragma once

#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/sweep.hpp"

namespace psim {

// Takes the ranges (first:last:count) and lists (a,b,c) out of `assignments`, or reads the table at
// `table_path` if that is not empty.
Sweep read_sweep(const Instrument& instrument, std::vector<Assignment>& assignments,
                 const std::string& table_path);

// Returns whether any assignment is a range or a list.
bool sweeps_anything(const Instrument& instrument, std::vector<Assignment> assignments);

// Reads a line of parameter names and then a line for each point, as people and spreadsheets save them.
Sweep read_points_table(const Instrument& instrument, const std::string& path);

}  // namespace psim
