#pragma once

#include <string>
#include <vector>

#include "lib/run/options.hpp"
#include "lib/validate/reading.hpp"

namespace psim {

// One stored run, of psim or McStas.
struct ReferenceRun {
  std::string path, seed;
  bool gravity = false;
  std::vector<Assignment> parameters;
  std::vector<Expectation> monitors;  // each with one seed
};

// Each path is a NeXus file of psim's, an output folder of McStas's, or a folder of either.
std::vector<ReferenceRun> read_reference_runs(const std::vector<std::string>& paths);

// The runs as seeds of one simulation. Throws an InputError if they repeat a seed or differ in their
// monitors.
std::vector<Expectation> joined_seeds(const std::vector<ReferenceRun>& runs);

}  // namespace psim
