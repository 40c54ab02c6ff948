#include "lib/results/nexus/merge.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/report/results.hpp"
#include "lib/engine/ranks/launch.hpp"

namespace psim {
namespace {

Options merge_options() {
  return {run_option("output", "The NeXus file to write"), run_option("force"),
          run_option("allow-writing", "Let MCPL files go to this folder too; may be repeated"),
          run_option("json"), run_option("losses")};
}

void merge_results(const CommandLine& line) {
  require_single_task("Start one task.");
  Request request;
  apply_options(merge_options(), line.options, request);
  if (line.operands.empty()) throw InputError("no files are given. Name the .nxs files to merge.");
  if (request.output.empty()) throw InputError("the merged file has no name. Give one with -o.");

  const auto [output, gaps] =
      merge_files(line.operands, request.output, request.force, {request.allowed_folders});
  output->overview().command = line.text;
  output->write();
  print_written(std::cout, *output, request.json, request.run.losses);
  if (gaps.empty()) return;
  std::cout.flush();
  throw RunError({request.output},
                 fmt::format("this file is written, but it lacks {}. Merge again when all parts are done.",
                             fmt::join(gaps, "; ")));
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .operands = "A.nxs B.nxs ...",
          .summary = "Add up shards, or runs with different seeds",
          .example = "part_*.nxs -o whole.nxs",
          .options = merge_options(),
          .run = merge_results,
          .takes = Operands::kResults};
}

}  // namespace psim
