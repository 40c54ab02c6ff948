// This reads the folder that a run of McStas leaves: mccode.sim, and a text file for each monitor's output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/instrument/run_options.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

struct McStasDataset {
  std::string component;
  bool is_list = false;  // For a list of events, nothing else is read.
  Estimate total;
  std::vector<AxisLayout> axes;  // The axes have McStas's units, such as cm.
  std::vector<Estimate> bins;    // As in psim, the first axis varies slowest.
};

struct McStasOutput {
  std::uint64_t ncount = 0;
  std::string seed;
  bool gravity = false;
  std::vector<Assignment> parameters;
  std::vector<McStasDataset> datasets;  // These keep their order. A component may have several.
};

bool is_mcstas_output(const std::string& folder);

// Throws an InputError if a file is missing, cut short or malformed.
McStasOutput read_mcstas_output(const std::string& folder);

}  // namespace psim
