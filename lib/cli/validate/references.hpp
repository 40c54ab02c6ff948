#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/cli/validate/reading.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/run_result.hpp"

namespace psim {

// One stored run, of psim or McStas.
struct ReferenceRun {
  std::string path;
  bool gravity = false;
  std::vector<Assignment> parameters;
  std::vector<Expectation> monitors;  // each with one seed
  std::optional<std::string> mcstas_seed;
  std::vector<RayStream> streams;  // of psim's; several after a merge

  bool shares_rays_with(const RayStream& other) const;
};

// Each path is a NeXus file of psim's, an output folder of McStas's, or a folder of either.
std::vector<ReferenceRun> read_reference_runs(const std::vector<std::string>& paths);

// The runs as seeds of one simulation. Throws an InputError if they share rays or differ in their
// monitors.
std::vector<Expectation> joined_seeds(const std::vector<ReferenceRun>& runs);

}  // namespace psim
