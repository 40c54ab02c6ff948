// What a compiler has made is kept on disk, so that the next run starts quickly.
#pragma once

#include <functional>
#include <string>

namespace psim {

// Returns $PSIM_CACHE_DIR, or psim/ in the user's cache folder.
std::string cache_folder();

// Returns what `make` gives, which must follow from the key and must not be empty. An entry that is missing
// or damaged is made anew, and a cache that cannot be written costs a warning. The file's name has this
// ending.
std::string cached(const std::string& key, const std::string& ending,
                   const std::function<std::string()>& make, const std::string& folder = cache_folder());

// These serve an entry that cannot be made on demand. One that is missing or damaged reads as "", and
// `remember` throws if it cannot write.
std::string recall(const std::string& key, const std::string& ending,
                   const std::string& folder = cache_folder());
void remember(const std::string& key, const std::string& ending, const std::string& bytes,
              const std::string& folder = cache_folder());

}  // namespace psim
