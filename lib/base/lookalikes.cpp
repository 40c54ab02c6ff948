#include "lib/base/lookalikes.hpp"

#include <fmt/core.h>

#include "lib/base/utf8.hpp"

namespace psim {
namespace {

struct Lookalike {
  std::string_view name;  // The name is empty if the character is no lookalike.
  std::string plain;
};

// The codes from 0x91 to 0x97 are bytes of Windows-1252.
Lookalike lookalike_of(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (code == 0xA0 || code == 0x2007 || code == 0x202F) return {"non-breaking space", " "};
  if (within(0x2000, 0x200A) || code == 0x3000) return {"typographic space", " "};
  if (code == 0xFEFF) return {"invisible byte-order mark", ""};
  if (code == 0xAD || within(0x200B, 0x200F) || code == 0x2060) return {"invisible character", ""};
  if (code == 0x2212) return {"Unicode minus sign", "-"};
  if (within(0x2010, 0x2015) || within(0x96, 0x97)) return {"typographic dash", "-"};
  if (within(0x2018, 0x201B) || within(0x91, 0x92)) return {"curly quote", "'"};
  if (within(0x201C, 0x201F) || within(0x93, 0x94)) return {"curly quote", "\""};
  if (within(0xFF01, 0xFF5E)) return {"full-width character", {static_cast<char>(code - 0xFF01 + '!')}};
  return {};
}

Character first_character_or_byte(std::string_view text) {
  return first_character(text).value_or(Character{static_cast<unsigned char>(text[0]), 1});
}

}  // namespace

std::string with_plain_characters(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const Character character = first_character_or_byte(text);
    const Lookalike lookalike = lookalike_of(character.code);
    plain += lookalike.name.empty() ? text.substr(0, character.bytes) : lookalike.plain;
    text.remove_prefix(character.bytes);
  }
  return plain;
}

std::string lookalike_hint(std::string_view text) {
  while (!text.empty()) {
    const Character character = first_character_or_byte(text);
    text.remove_prefix(character.bytes);
    const auto [name, plain] = lookalike_of(character.code);
    if (name.empty()) continue;
    if (plain.empty()) return fmt::format(" Remove the {}.", name);
    return fmt::format(" Type {} in place of the {}.", plain == " " ? "a plain space" : plain, name);
  }
  return "";
}

}  // namespace psim
