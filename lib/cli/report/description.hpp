#pragma once

#include <iosfwd>

#include "lib/runner/simulation.hpp"

namespace psim {

// `psim check` prints this: the parameters, the chain, and its sections with the reason for each cut.
void print_description(std::ostream& out, Simulation& simulation);

}  // namespace psim
