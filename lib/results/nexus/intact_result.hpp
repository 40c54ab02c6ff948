#pragma once

#include "lib/results/nexus/reader.hpp"

namespace psim {

// A point's result, to be added to. An InputError if a monitor's bins do not add up to its total: HDF5 keeps
// no checksum of large arrays, and a sum would hide their damage.
RunResult intact_result(const ResultFile& file, std::size_t point);

}  // namespace psim
