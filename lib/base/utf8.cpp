#include "lib/base/utf8.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "lib/base/error.hpp"

namespace psim {

std::optional<Character> first_character(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first == 0) return std::nullopt;
  if (first < 0x80) return Character{first, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return std::nullopt;
  char32_t code = first & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return std::nullopt;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLowestCode{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLowestCode[length] || code > 0x10FFFF || is_surrogate) return std::nullopt;
  return Character{code, length};
}

std::string as_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    if (const std::optional<Character> character = first_character(text)) {
      valid += text.substr(0, character->bytes);
      text.remove_prefix(character->bytes);
    } else {
      valid += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
      text.remove_prefix(1);
    }
  }
  return valid;
}

std::string as_source_text(std::string_view bytes, const std::string& path) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    throw InputError({path}, "the file is in UTF-16. Save it as UTF-8.");
  constexpr std::size_t kHeadBytes = 64;
  if (bytes.substr(0, kHeadBytes).find('\0') != std::string_view::npos)
    throw InputError({path}, "the file is in UTF-16, or is no text. Save it as plain text, in UTF-8.");
  std::string plain;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r') {
      plain += bytes[i];
    } else if (!bytes.substr(i + 1).starts_with('\n')) {
      plain += '\n';
    }
  }
  return as_valid_utf8(plain);
}

}  // namespace psim
