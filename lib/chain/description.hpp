#pragma once

#include "lib/chain/chain.hpp"
#include "lib/components/beam_path.hpp"
#include "lib/results/run_result.hpp"

namespace psim {

// Returns the parameters that the instrument gives a component, and its angles as rotated_x and so on. A list
// becomes a text.
std::vector<ResolvedParameter> settings_of(const Instance& instance);

// Returns a place for each link.
std::vector<BeamPlace> follow_beam(const Chain& chain);

// Fills in the result's variables, components, source and sample.
void describe_components(const Chain& chain, RunResult& result);

}  // namespace psim
