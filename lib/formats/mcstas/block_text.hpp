// Between %{ and %}, McStas heeds `%}` and `%include` wherever they stand, even in a comment or a string.
#pragma once

#include <string>
#include <string_view>

namespace psim::mcstas {

// Returns C of the same meaning that holds neither of those two marks.
std::string escaped_code(std::string_view code);

// Free text gains a backslash after each such `%`, and after one that has only backslashes in between.
std::string escaped_text(std::string_view text);
// Undoes escaped_text.
std::string unescaped_text(std::string_view text);

}  // namespace psim::mcstas
