// Text from a word processor, a web page or a PDF may have characters that only look like plain ones.
#pragma once

#include <string>
#include <string_view>

namespace psim {

// Spreadsheets write this minus sign in some languages.
inline constexpr std::string_view kUnicodeMinus = "\u2212";

// Returns the text with ASCII in place of each lookalike.
std::string with_plain_characters(std::string_view text);

// Returns an ending for a message, such as " Type - in place of the typographic dash.", or "" if none is due.
std::string lookalike_hint(std::string_view text);

}  // namespace psim
