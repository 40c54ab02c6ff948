#pragma once

#include "lib/results/nexus/output_file.hpp"

namespace psim::test {

// Writes the result as a single run that is done. `output` is an OutputFile, which may be a temporary one.
void write_result(auto&& output, const RunResult& result, const std::string& command_line) {
  Overview& overview = output.overview();
  if (!overview.points[0].has_result()) output.points().add(0, result);
  overview.points[0].status = kDone;
  overview.heading.seconds = result.seconds;
  overview.command = command_line;
  output.write();
}

}  // namespace psim::test
