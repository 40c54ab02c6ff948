// An instrument's parameters and variables.
#pragma once

#include <vector>

#include "lib/run/result.hpp"
#include "lib/script/program.hpp"

namespace psim {

// These two throw InputErrors for a name that the instrument lacks, and for text that is not of the right
// type.
const Parameter& assigned_parameter(const Instrument& instrument, const Assignment& assignment);
script::Value parse_assignment(const Parameter& parameter, const std::string& text);

// Defines the parameters, user variables and variables in the program, and runs `setup`.
std::vector<ResolvedParameter> define_names(const Instrument& instrument,
                                            const std::vector<Assignment>& assignments,
                                            script::Program& program);

}  // namespace psim
