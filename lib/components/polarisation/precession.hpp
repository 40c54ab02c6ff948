#pragma once

#include <vector>

#include "lib/components/arguments.hpp"

namespace psim {

// Returns, for each component of a chain, the kernel that turns spins in the fields of Arguments::add_field.
// `stack_cell` is Arguments::field_stack_cell.
std::vector<Kernel> make_precessions(const BuildContext& context, int stack_cell);

}  // namespace psim
