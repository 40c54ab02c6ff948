#pragma once

#include "lib/results/nexus/reader.hpp"

namespace psim {

// Reads a point's result that is to be added to. Throws an InputError if a monitor's bins do not add up to
// its total, since HDF5 keeps no checksum of large arrays and a sum would hide their damage.
RunResult intact_result(const ResultFile& file, std::size_t point);

}  // namespace psim
