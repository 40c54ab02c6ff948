// Characters that come with text from a word processor, a web page or a PDF, and look like plain ones.
#pragma once

#include <string>
#include <string_view>

namespace psim {

// Spreadsheets write this in some languages.
inline constexpr std::string_view kUnicodeMinus = "\u2212";

// With ASCII in place of each.
std::string with_plain_characters(std::string_view text);

// " Type - in place of the typographic dash.", to end a message; empty if the text has none.
std::string lookalike_hint(std::string_view text);

}  // namespace psim
