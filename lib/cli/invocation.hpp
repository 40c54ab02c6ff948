#pragma once

#include <string>

#include "lib/cli/command.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {

// An Invocation is an instrument, and what to do with it.
struct Invocation {
  Instrument instrument;
  Request request;  // Its output is always filled in.
};

// Reads `FILE [name=value ...]`, where FILE may name an example. An option on the command line beats the
// file's [run]. For a command that `writes` the output, the file may name only one within the current folder.
Invocation read_invocation(const CommandLine& line, const Options& options = instrument_options(),
                           bool writes = true);

// Does the same for an instrument that is read already. The line's operands are not used.
Invocation invoke(Instrument instrument, std::vector<Assignment> assignments, const CommandLine& line,
                  const Options& options, bool writes);

// Adds name=value to the list, or returns false if the operand is not of that form.
bool take_assignment(const std::string& operand, std::vector<Assignment>& assignments);

// Returns NAME.nxs, which lies in the current folder whatever characters the name holds.
std::string default_output(std::string instrument_name);

}  // namespace psim
