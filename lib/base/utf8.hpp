#pragma once

#include <string>
#include <string_view>

namespace psim {

// The text itself if it is UTF-8. NUL, and any byte that is no part of a character, becomes "\xB5" or the
// like.
std::string as_valid_utf8(std::string_view text);

}  // namespace psim
