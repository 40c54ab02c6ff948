#include "apps/commands.hpp"
#include "lib/production/production.hpp"
#include "lib/sweep/read_sweep.hpp"

namespace psim {
namespace {

void sweep_instrument(const CommandLine& line, const Ranks& ranks) {
  Invocation invocation;
  Sweep sweep;
  ranks.together([&] {
    invocation = read_invocation(line, sweep_options());
    sweep = read_sweep(invocation.instrument, invocation.request.run.assignments,
                       invocation.request.points_table);
  });
  produce(invocation, sweep, line, ranks);
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .operands = "FILE name=first:last:count name=a,b,c ... [name=value ...]",
          .summary = "Run an instrument over a grid or a table of parameters, into one file",
          .example = "guide.toml m=1:4:7 radius=0.02,0.05 -n 1e7 -o scan.nxs",
          .options = sweep_options(),
          .run_on_ranks = sweep_instrument};
}

}  // namespace psim
