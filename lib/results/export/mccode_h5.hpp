#pragma once

#include "lib/results/export/mccode_dataset.hpp"
#include "lib/results/nexus/hdf5.hpp"

namespace psim::mccode {

// Adds one run to mccode.h5, as `entry1` for the number 1. An empty definition is left out.
void write_entry(const hdf5::File& file, std::size_t number, const std::string& folder,
                 const ResultSource& source, std::size_t point, const RunResult& result,
                 const std::vector<Dataset>& datasets, const std::string& mantid_definition);

}  // namespace psim::mccode
