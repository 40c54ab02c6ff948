// These functions give what a page tells of an output file, besides its bins.
#pragma once

#include "lib/cli/pages/page.hpp"
#include "lib/results/nexus/reader.hpp"

namespace psim::pages {

// Describes the instrument, the run, its sweep and its search.
Json run_json(const ResultFile& file);

// Describes the monitor, and gives its total at each point.
Json totals_json(const Overview& overview, std::size_t monitor);

// Gives what enters each component, at one point.
Json losses_json(std::size_t point, const RunResult& result);

}  // namespace psim::pages
