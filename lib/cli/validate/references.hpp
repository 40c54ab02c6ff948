#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/cli/validate/reading.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/run_result.hpp"

namespace psim {

// A ReferenceRun is one stored run of psim or McStas.
struct ReferenceRun {
  std::string path;
  bool gravity = false;
  std::vector<Assignment> parameters;
  std::vector<Expectation> monitors;  // Each has one seed.
  std::optional<std::string> mcstas_seed;
  std::vector<RayStream> streams;  // Only psim's runs have streams, and a merged run has several.

  bool shares_rays_with(const RayStream& other) const;
};

// Each path is a NeXus file of psim's, an output folder of McStas's, or a folder of either.
std::vector<ReferenceRun> read_reference_runs(const std::vector<std::string>& paths);

// Joins the runs as seeds of one simulation. Throws an InputError if they share rays or differ in monitors.
std::vector<Expectation> joined_seeds(const std::vector<ReferenceRun>& runs);

}  // namespace psim
