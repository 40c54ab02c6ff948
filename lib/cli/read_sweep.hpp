// These functions read sweeps as users give them, and throw an InputError for any fault.
#pragma once

#include "lib/cli/options.hpp"
#include "lib/instrument/instrument.hpp"
#include "lib/results/sweep.hpp"

namespace psim {

// Takes the ranges (first:last:count) and lists (a,b,c) out of the request's assignments, or reads its table.
Sweep read_sweep(const Instrument& instrument, Request& request);

// Returns the values of first:last:count.
std::vector<std::string> steps_of(const Assignment& range);

// Makes a grid into a line, along which all its parameters move together.
void join_into_line(Sweep& grid);

// Returns whether any assignment is a range or a list.
bool sweeps_anything(const Instrument& instrument, const std::vector<Assignment>& assignments);

// Reads a line of parameter names and then a line for each point, as people and spreadsheets save them.
Sweep read_points_table(const Instrument& instrument, const std::string& path);

}  // namespace psim
