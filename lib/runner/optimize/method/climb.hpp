#pragma once

#include "lib/runner/optimize/method/landscape.hpp"

namespace psim::optimize {

// Returns a place of a sequence, any number of whose first places covers the cube evenly.
Place spread_place(std::size_t dimensions, int number);

// Returns how many trials a search may take unless it is told otherwise.
int usual_trials(std::size_t dimensions);

// Looks for the least cost. Returns nothing if no place was allowed, or if none gave a finite cost.
std::optional<Summit> climb(const Landscape& landscape);

}  // namespace psim::optimize
