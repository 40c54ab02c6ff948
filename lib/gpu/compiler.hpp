#pragma once

#include <string>

#include "lib/gpu/source.hpp"

namespace psim::gpu {

// A cubin, from NVRTC. Needs no GPU. `architecture` is as "sm_90".
std::string compile(const ChainSource& source, const std::string& architecture);

// $PSIM_CACHE_DIR, or psim/ in the user's cache folder.
std::string cache_folder();

// The same cubin, through a cache on disk. An entry that is missing or damaged is made anew; a cache that
// cannot be written costs a warning.
std::string compile_cached(const ChainSource& source, const std::string& architecture,
                           const std::string& folder);

}  // namespace psim::gpu
