#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace psim {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct Character {
  char32_t code;
  std::size_t bytes;
};

// That a text starts with. None for NUL, and for a byte that is no part of a character.
std::optional<Character> first_character(std::string_view text);

// The text itself if it is UTF-8. NUL, and any byte that is no part of a character, becomes "\xB5" or the
// like.
std::string as_valid_utf8(std::string_view text);

// An instrument's or a suite's text for a parser: valid as above, and with lines that end in LF. An
// InputError if it is in UTF-16.
std::string as_source_text(std::string_view bytes, const std::string& path);

}  // namespace psim
