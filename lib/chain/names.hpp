// An instrument's parameters and variables.
#pragma once

#include <vector>

#include "lib/run/result.hpp"
#include "lib/script/program.hpp"

namespace psim {

// Defines the parameters, user variables and variables in the program, and runs `setup`.
std::vector<ResolvedParameter> define_names(const Instrument& instrument,
                                            const std::vector<Assignment>& assignments,
                                            script::Program& program);

}  // namespace psim
