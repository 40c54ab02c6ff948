#pragma once

#include <set>
#include <string_view>

#include "lib/chain/chain.hpp"

namespace psim::gpu {

// The engine's headers, and those that define the chain's components. Reading all of kernels/ would take
// NVRTC longer than compiling a small instrument.
std::set<std::string_view> headers_for(const Chain& chain);

}  // namespace psim::gpu
