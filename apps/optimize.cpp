#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/console.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/report/results.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/runner/optimize/bounds.hpp"

namespace psim {
namespace {

void optimize_instrument(const CommandLine& line, const Ranks& ranks) {
  Invocation invocation;
  std::optional<Bounds> bounds;
  ranks.together([&] {
    invocation = read_invocation(line, optimize_options());
    Request& request = invocation.request;
    if (request.merit.empty()) throw InputError("no figure of merit is given. Add --maximize or --minimize.");
    if (request.until || request.run.shard.count > 1)
      throw InputError(
          "every trial needs the same rays, so `until` and `shard` in [run] do not apply. Remove them.");
    bounds.emplace(invocation.instrument, request.run.assignments);
  });
  const Request& request = invocation.request;
  Console console(request, ranks);
  const Ending ending = console.runner().optimize(invocation.instrument, *bounds, request);
  if (ending == Ending::kStoppedEarly && ranks.is_root())
    print_stored(std::cout, ResultFile(request.output), request.json, false);
  console.end(ending, "search");
}

}  // namespace

Command optimize_command() {
  return {.name = "optimize",
          .operands = "FILE name=low:high ... [name=value ...]",
          .summary = "Search for the parameters that give the best figure of merit",
          .example = "curved_guide radius=100:3000 --maximize 'spectrum - 5 * fast_image' -n 1e5 -o best.nxs",
          .options = optimize_options(),
          .run_on_ranks = optimize_instrument,
          .takes = Operands::kInstrument};
}

}  // namespace psim
