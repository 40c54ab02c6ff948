#pragma once

#include <vector>

#include "lib/chain/chain.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/validate/suite.hpp"

namespace psim {

// What a case's monitors should show: from its line of a table or its stored runs, and its written totals.
// Throws an InputError if that is nothing.
std::vector<Expectation> expectations_of(const Case& one, const Invocation& invocation, const Chain& chain);

}  // namespace psim
