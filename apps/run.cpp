#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/console.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/report/ray_table.hpp"

namespace psim {
namespace {

void show_ray(const Invocation& invocation) {
  const Request& request = invocation.request;
  Simulation simulation(invocation.instrument, request.run);
  simulation.reduce_variance();
  if (request.json) warn({}, "--json has no effect with --trace-ray.");
  print_ray(std::cout, simulation, *request.trace_ray);
}

void run_instrument(const CommandLine& line, const Ranks& ranks) {
  Invocation invocation;
  ranks.together([&] { invocation = read_invocation(line); });
  const bool shows_ray = ranks.ask_root([&] {
    if (invocation.request.trace_ray) show_ray(invocation);
    return invocation.request.trace_ray.has_value() ? 1 : 0;
  }) != 0;
  if (shows_ray) return;
  Console console(invocation.request, ranks);
  console.end(console.runner().sweep(invocation.instrument, {}, invocation.request), "file");
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operands = "FILE [name=value ...]",
          .summary = "Trace an instrument and write a NeXus file",
          .example = "curved_guide radius=800 -n 1e7 -o guide.nxs",
          .options = instrument_options(),
          .run_on_ranks = run_instrument,
          .takes = Operands::kInstrument};
}

}  // namespace psim
