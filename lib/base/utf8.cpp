#include "lib/base/utf8.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace psim {
namespace {

// The length of the character that the text starts with; 0 if there is none.
std::size_t character_bytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first == 0 ? 0 : 1;
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLowestCode{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLowestCode[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string as_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    if (const std::size_t length = character_bytes(text); length > 0) {
      valid += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      valid += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
      text.remove_prefix(1);
    }
  }
  return valid;
}

}  // namespace psim
