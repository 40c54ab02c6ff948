// This writes Mantid's instrument definition, which gives each pixel id of mccode.h5 a place.
#pragma once

#include <string>

#include "lib/results/run_result.hpp"

namespace psim::mantid {

// Returns whether the list has places for its pixels, and the six columns that Mantid expects.
bool can_load(const MonitorLayout& list);

// Returns why Mantid could not load the result's events, with the remedy, or "" if it can.
std::string obstacle_in(const RunResult& result);

// The result must have no obstacle.
std::string instrument_definition(const RunResult& result);

}  // namespace psim::mantid
