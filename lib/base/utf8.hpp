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

// Decodes the first character. There is no result for NUL, or for a byte that is no part of a character.
std::optional<Character> first_character(std::string_view text);

// Replaces NUL, and each byte that is no part of a UTF-8 character, by an escape such as "\xB5".
std::string as_valid_utf8(std::string_view text);

// Prepares an instrument's or a suite's text for a parser, as valid UTF-8 with lines that end in LF. Throws
// an InputError if the text is in UTF-16.
std::string as_source_text(std::string_view bytes, const std::string& path);

}  // namespace psim
