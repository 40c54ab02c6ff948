// A beam is kept before one link, the cut. The links before that are the chain's head.
#pragma once

#include "lib/runner/simulation.hpp"

namespace psim::beam {

// Returns, for each link, whether the beam may be kept before it. All rays must pass there once, and what the
// head does must show in the fingerprint, the rays, the tallies and the events alone.
std::vector<bool> possible_cuts(const Chain& chain, const Simulation::Plan& plan);

// These are for each source ray. Work is in the units of cost_of.
struct CutYield {
  double saved_work = 0;  // This is the head's work, less that of reading the kept rays.
  double whole_work = 0;
  double bytes = 0;
};

// Returns the yield of a cut before each link.
std::vector<CutYield> yields_of_cuts(const Simulation& simulation);

}  // namespace psim::beam
