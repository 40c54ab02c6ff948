#include <unistd.h>

#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/launcher.hpp"
#include "lib/mcpl/output.hpp"
#include "lib/nexus/output_file.hpp"
#include "lib/report/json.hpp"
#include "lib/report/progress.hpp"
#include "lib/report/summary.hpp"
#include "lib/report/text_table.hpp"
#include "lib/run/prepared.hpp"

namespace psim {
namespace {

RunResult run_with_progress(Simulation& simulation, EventSink& events, const CommandLine& line) {
  const auto style = isatty(STDERR_FILENO) != 0 ? ProgressMeter::Style::kBar : ProgressMeter::Style::kLog;
  ProgressMeter meter(std::cerr, style, simulation.ncount(), [&] { return line.seconds_since_start(); });
  return simulation.run(&events, [&](std::uint64_t done) { meter.update(done); });
}

void run_instrument(const CommandLine& line) {
  require_single_task();
  const Invocation invocation = read_invocation(line);
  const Request& request = invocation.request;
  const double reading_time = line.seconds_since_start();
  Simulation simulation(invocation.instrument, request.run);
  if (request.trace_ray) {
    if (request.json) warn({}, "--json has no effect with --trace-ray.");
    simulation.trace_ray(*request.trace_ray, std::cout);
    return;
  }

  OutputFile output(request.output, request.force);
  mcpl::require_writable_files(simulation.prepared().chain.plan.monitors, request.output, request.force);
  RunResult result = run_with_progress(simulation, output.events(), line);
  result.seconds.setup += reading_time;
  result.seconds.total = line.seconds_since_start();
  output.write(result, line.text);
  result.seconds.total = line.seconds_since_start();  // the file cannot hold the time it took to write

  if (request.json) {
    std::cout << summary_json(result, request.run.losses);
  } else {
    std::cout << summary_text(result, request.run.losses) << "\nWrote " << printable(request.output) << '\n';
  }
  simulation.finish();
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operands = "FILE [name=value ...]",
          .summary = "Trace an instrument and write a NeXus file",
          .example = "guide.toml m=3 -n 1e8 -o m3.nxs",
          .options = instrument_options(),
          .run = run_instrument};
}

}  // namespace psim
