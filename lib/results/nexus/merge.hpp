#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/results/nexus/output_file.hpp"

namespace psim {

struct Merged {
  std::unique_ptr<OutputFile> output;
  std::vector<std::string> gaps;  // The sum lacks these, such as "shard 2 of 4 (seed 1)".
};

// Returns the sum of runs, or of sweeps point by point, ready to be written. Throws an InputError for files
// of different instruments or with rays in common.
Merged merge_files(const std::vector<std::string>& paths, const std::string& output_path, bool force,
                   const AllowedPlaces& allowed);

}  // namespace psim
