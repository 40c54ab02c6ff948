// These functions give values to an instrument's parameters and variables.
#pragma once

#include <functional>
#include <vector>

#include "lib/instrument/run_options.hpp"
#include "lib/results/run_result.hpp"
#include "lib/script/program.hpp"

namespace psim {

// These two throw InputErrors for a name that the instrument lacks, and for text of the wrong type.
const Parameter& assigned_parameter(const Instrument& instrument, const Assignment& assignment);
script::Value parse_assignment(const Parameter& parameter, const std::string& text);

// The caller says here what is to be done with the variables and the pieces of `setup`.
struct DefinitionSteps {
  std::function<bool(const std::string&)> knows;  // This says whether the steps so far have defined a name.
  std::function<void(const NamedSetting&)> define;
  std::function<void(const script::Source&)> run_setup;
};

// Takes each variable as early as the names that it mentions allow. Throws an InputError for a cycle.
void define_in_order(const Instrument& instrument, const DefinitionSteps& steps);

// Returns the parameters' values, from their defaults and the command line.
std::vector<ResolvedParameter> resolve_parameters(const Instrument& instrument,
                                                  const std::vector<Assignment>& assignments);

// Returns what the instrument's scripts know of the run. They can read no table.
script::Program::Options script_options_for(const Instrument& instrument, const RunOptions& options = {});

// Defines the parameters, user variables and variables in the program, and runs `setup`.
std::vector<ResolvedParameter> define_names(const Instrument& instrument,
                                            const std::vector<Assignment>& assignments,
                                            script::Program& program);

}  // namespace psim
