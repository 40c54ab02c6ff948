#include <iostream>
#include <sstream>

#include "apps/commands.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/production/ledger.hpp"
#include "lib/report/text_table.hpp"
#include "lib/run/prepared.hpp"

namespace psim {
namespace {

void check_instrument(const CommandLine& line) {
  const Invocation invocation = read_invocation(line, instrument_options(), false);
  if (invocation.request.json) warn({}, "--json has no effect on `psim check`.");
  std::ostringstream description;
  const Simulation simulation(invocation.instrument, invocation.request.run);
  if (const auto& until = invocation.request.until)
    monitor_for_until(until->monitor, simulation.prepared().outline());
  simulation.describe(description);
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
