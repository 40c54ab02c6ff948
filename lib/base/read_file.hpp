#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace psim {

// All its bytes. Otherwise an InputError, "path: cannot read `what`: the reason."
std::string read_whole_file(const std::string& path, std::string_view what);
void read_in_blocks(const std::string& path, std::string_view what,
                    const std::function<void(std::string_view)>& take);

}  // namespace psim
