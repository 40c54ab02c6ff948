#include <iostream>
#include <sstream>

#include "apps/commands.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/report/description.hpp"
#include "lib/cli/report/json.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/runner/sweep/sweep_state.hpp"

namespace psim {
namespace {

void check_instrument(const CommandLine& line) {
  const Invocation invocation = read_invocation(line, instrument_options(), false);
  std::ostringstream description;
  Simulation simulation(invocation.instrument, invocation.request.run);
  if (const auto& until = invocation.request.until)
    monitor_for_until(until->monitor, simulation.empty_result());
  simulation.reduce_variance();
  print_description(description, simulation);
  std::cout << (invocation.request.json ? check_json(invocation.instrument, simulation.empty_result())
                                        : printable_lines(description.str()));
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
