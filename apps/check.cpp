#include <iostream>
#include <sstream>

#include "apps/commands.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/report/text_table.hpp"
#include "lib/run/simulation.hpp"

namespace psim {
namespace {

void check_instrument(const CommandLine& line) {
  const Invocation invocation = read_invocation(line);
  if (invocation.request.json) warn({}, "--json has no effect on `psim check`.");
  std::ostringstream description;
  Simulation(invocation.instrument, invocation.request.run).describe(description);
  std::cout << printable_lines(description.str());
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .operands = "FILE [name=value ...]",
          .summary = "Resolve an instrument and print its chain, without a run",
          .example = "triple_axis sample=lead --mode funnel",
          .options = instrument_options(),
          .run = check_instrument,
          .takes = Operands::kInstrument};
}

}  // namespace psim
