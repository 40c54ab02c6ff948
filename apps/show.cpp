#include <iostream>

#include "apps/commands.hpp"
#include "lib/nexus/reader.hpp"
#include "lib/report/json.hpp"
#include "lib/report/summary.hpp"

namespace psim {
namespace {

void show_result(const CommandLine& line) {
  Request request;
  apply_options(show_options(), line.options, request);
  if (line.operands.size() != 1) throw InputError("give one .nxs file that `psim run` wrote.");

  const std::string& path = line.operands.front();
  const RunResult result = read_result(path);
  const bool losses = request.run.losses;
  if (losses && !result.has_traffic) {
    warn({path}, "this run counted faults alone. To count what enters each component, run with --losses.");
  }
  std::cout << (request.json ? summary_json(result, losses) : summary_text(result, losses));
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .operands = "OUT.nxs",
          .summary = "Print the totals of a finished run",
          .example = "m3.nxs --json",
          .options = show_options(),
          .run = show_result};
}

}  // namespace psim
