#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/nexus/output_file.hpp"

namespace psim {

// The sum of runs, or of sweeps point by point, ready to be written. Throws an InputError for files of
// different instruments or with rays in common, and warns of missing shards and points.
std::unique_ptr<OutputFile> merge_files(const std::vector<std::string>& paths, const std::string& output_path,
                                        bool force);

}  // namespace psim
