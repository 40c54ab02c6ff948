#include "apps/commands.hpp"
#include "lib/cli/console.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/read_sweep.hpp"

namespace psim {
namespace {

void sweep_instrument(const CommandLine& line, const Ranks& ranks) {
  Invocation invocation;
  Sweep sweep;
  ranks.together([&] {
    invocation = read_invocation(line, sweep_options());
    sweep = read_sweep(invocation.instrument, invocation.request);
  });
  Console console(invocation.request, ranks);
  console.end(console.runner().sweep(invocation.instrument, sweep, invocation.request), "file");
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .operands = "FILE name=first:last:count name=a,b,c ... [name=value ...]",
          .summary = "Run an instrument over a grid or a table of parameters, into one file",
          .example = "curved_guide m_outer=1:4:7 radius=800,1500 -n 1e6 -o scan.nxs",
          .options = sweep_options(),
          .run_on_ranks = sweep_instrument,
          .takes = Operands::kInstrument};
}

}  // namespace psim
