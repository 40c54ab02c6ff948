#include "lib/base/utf8.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>

#include "lib/base/error.hpp"

namespace psim {

std::optional<Character> first_character(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  if (code == 0 || !utf::is_valid_codepoint(code)) return std::nullopt;
  return Character{code, static_cast<std::size_t>(next - text.begin())};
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
  std::string plain = boost::replace_all_copy(std::string(bytes), "\r\n", "\n");
  std::ranges::replace(plain, '\r', '\n');
  return as_valid_utf8(plain);
}

}  // namespace psim
