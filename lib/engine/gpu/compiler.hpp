#pragma once

#include <string>

#include "lib/base/cache.hpp"
#include "lib/engine/gpu/source.hpp"

namespace psim::gpu {

// Returns the image of a module, from NVRTC, which needs no GPU. It is a cubin for an `architecture` such as
// "sm_90", and PTX for one such as "compute_90" or one that is newer than NVRTC.
std::string compile(const ChainSource& source, const std::string& architecture);

// Returns the same image through the cache.
std::string compile_cached(const ChainSource& source, const std::string& architecture,
                           const std::string& folder);

}  // namespace psim::gpu
