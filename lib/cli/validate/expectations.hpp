#pragma once

#include <vector>

#include "lib/chain/chain.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/validate/suite.hpp"

namespace psim {

// Returns what a case's monitors should show, from its line of a table or its stored runs, and from its
// written totals. Throws an InputError if there is nothing to compare.
std::vector<Expectation> expectations_of(const Case& one, const Invocation& invocation, const Chain& chain);

}  // namespace psim
