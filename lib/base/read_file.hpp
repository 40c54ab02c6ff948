#pragma once

#include <string>
#include <string_view>

namespace psim {

// All its bytes. Otherwise an InputError, "path: cannot read `what`: the reason."
std::string read_whole_file(const std::string& path, std::string_view what);

}  // namespace psim
