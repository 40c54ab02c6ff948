#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "lib/base/limits.hpp"

namespace psim {

// All the bytes of a file or a pipe. Otherwise an InputError, "path: cannot read `what`: the reason."
std::string read_whole_file(const std::string& path, std::string_view what,
                            std::size_t most_megabytes = kMostDataMegabytes);
void read_in_blocks(const std::string& path, std::string_view what,
                    const std::function<void(std::string_view)>& take);

// "a folder", "a pipe" or "a device"; empty for a plain file, and where there is nothing.
std::string_view kind_of_special_file(const std::string& path);

}  // namespace psim
