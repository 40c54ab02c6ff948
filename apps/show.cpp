#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/report/results.hpp"
#include "lib/results/nexus/reader.hpp"

namespace psim {
namespace {

Options show_options() { return {run_option("json"), run_option("losses")}; }

void show_result(const CommandLine& line) {
  Request request;
  apply_options(show_options(), line.options, request);
  if (line.operands.size() != 1) throw InputError("give one .nxs file that psim wrote.");

  const std::string& path = line.operands.front();
  const ResultFile file(path);
  const bool losses = request.run.losses;
  if (losses && !file.overview().heading.has_traffic) {
    warn({path}, "this run counted faults alone. To count what enters each component, run with --losses.");
  }
  print_stored(std::cout, file, request.json, losses);
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .operands = "OUT.nxs",
          .summary = "Print the totals in an output file",
          .example = "guide.nxs --json",
          .options = show_options(),
          .run = show_result,
          .takes = Operands::kResults};
}

}  // namespace psim
