#pragma once

#include <string>

#include "lib/engine/tracer.hpp"

namespace psim::gpu {

// Why this process cannot use a GPU; empty if it can.
std::string unavailable_reason();

// A tracer for each entry of options.gpus, with its kernels compiled and loaded. `threads` of the CPU serve
// the sections that run there.
Tracers make_tracers(const Job& job, const RunOptions& options, int threads);

}  // namespace psim::gpu
