#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "lib/base/limits.hpp"

namespace psim {

// Returns all the bytes of a file or a pipe, or throws the InputError "path: cannot read `what`: reason."
std::string read_whole_file(const std::string& path, std::string_view what,
                            std::size_t most_megabytes = kMostDataMegabytes);
void read_in_blocks(const std::string& path, std::string_view what,
                    const std::function<void(std::string_view)>& take);

// Returns "a folder", "a pipe" or "a device", or "" if the path is a plain file or does not exist.
std::string_view kind_of_special_file(const std::string& path);

}  // namespace psim
