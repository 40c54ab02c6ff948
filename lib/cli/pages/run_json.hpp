// What a page tells of an output file besides its bins.
#pragma once

#include "lib/cli/pages/page.hpp"
#include "lib/results/nexus/reader.hpp"

namespace psim::pages {

// The instrument, the run, its sweep and its search.
Json run_json(const ResultFile& file);

// The monitor's description, and its total at each point.
Json totals_json(const Overview& overview, std::size_t monitor);

// What enters each component, at one point.
Json losses_json(std::size_t point, const RunResult& result);

}  // namespace psim::pages
