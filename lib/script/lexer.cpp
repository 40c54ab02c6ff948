#include "lib/script/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "lib/base/lookalikes.hpp"
#include "lib/base/utf8.hpp"

namespace psim::script {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

// Returns the length of the backslash and line end that a text starts with, or 0.
std::size_t continuation_length(std::string_view text) {
  if (text.starts_with("\\\n")) return 2;
  return text.starts_with("\\\r\n") ? 3 : 0;
}

constexpr std::size_t kEscapedByteLength = 4;

// Returns the byte behind an escape such as \xA0, which as_valid_utf8 writes for what is not UTF-8.
std::optional<char> escaped_byte(std::string_view text) {
  if (!text.starts_with("\\x") || text.size() < kEscapedByteLength) return std::nullopt;
  unsigned char byte = 0;
  const char* const end = text.data() + kEscapedByteLength;
  if (std::from_chars(text.data() + 2, end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

Lexeme scan_literal(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? std::max<std::size_t>(continuation_length(text.substr(end)), 2) : 1;
  }
  if (end >= text.size() || text[end] == '\n') return {Token::kInvalid, std::min(end, text.size())};
  return {text[0] == '"' ? Token::kString : Token::kCharacter, end + 1};
}

// Takes what follows a backslash off the text.
char take_escape(std::string_view& text) {
  const bool is_hex = text[0] == 'x';
  const std::string_view digits = is_hex ? text.substr(1, 2) : text.substr(0, 3);
  int code = 0;
  const auto number = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (number.ec == std::errc()) {
    text.remove_prefix(number.ptr - text.data());
    return static_cast<char>(code);
  }
  const char letter = text[0];
  text.remove_prefix(1);
  const std::size_t index = std::string_view("abefnrtv").find(letter);
  return index == std::string_view::npos ? letter : "\a\b\x1b\f\n\r\t\v"[index];
}

// Returns 0 unless the token is a decimal whole number without a suffix.
std::uint64_t decimal_value(std::string_view token) {
  std::uint64_t value = 0;
  const char* const end = token.data() + token.size();
  return !token.starts_with('0') && std::from_chars(token.data(), end, value).ptr == end ? value : 0;
}

}  // namespace

std::size_t space_length(std::string_view text) {
  if (text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0])) != 0) return 1;
  if (text.starts_with(kByteOrderMark)) return kByteOrderMark.size();
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    return end == std::string_view::npos ? 0 : end + 2;
  }
  return continuation_length(text);
}

Lexeme scan(std::string_view text) {
  const auto length_while = [&](auto continues) {
    std::size_t end = 1;
    while (end < text.size() && continues(text[end], text[end - 1])) ++end;
    return end;
  };
  if (is_letter(text[0])) {
    return {Token::kName, length_while([](char c, char) { return is_letter(c) || is_digit(c); })};
  }
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {Token::kNumber, length_while([](char c, char last) {
              const bool in_exponent = last == 'e' || last == 'E' || last == 'p' || last == 'P';
              return is_letter(c) || is_digit(c) || c == '.' || (in_exponent && (c == '+' || c == '-'));
            })};
  }
  if (text[0] == '"' || text[0] == '\'') return scan_literal(text);
  if (text.starts_with("/*")) return {Token::kInvalid, text.size()};
  if (escaped_byte(text)) return {Token::kInvalid, kEscapedByteLength};
  if (!is_ascii(text[0])) return {Token::kInvalid, length_while([](char c, char) { return !is_ascii(c); })};
  static constexpr std::array<std::string_view, 23> kLongPunctuation = {
      "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
  for (const std::string_view punctuation : kLongPunctuation) {
    if (text.starts_with(punctuation)) return {Token::kPunctuation, punctuation.size()};
  }
  const bool known = std::string_view("+-*/%&|^~!<>=?:;,.()[]{}#").find(text[0]) != std::string_view::npos;
  return {known ? Token::kPunctuation : Token::kInvalid, 1};
}

std::string fault_in(std::string_view invalid) {
  if (invalid.starts_with("/*")) return "this comment has no closing */";
  const std::string bytes =
      escaped_byte(invalid) ? std::string{*escaped_byte(invalid)} : std::string(invalid);
  const std::string hint = lookalike_hint(bytes), ending = hint.empty() ? "" : '.' + hint;
  if (bytes[0] == '"' || bytes[0] == '\'') return "this quotation does not end on its line" + ending;
  if (!is_ascii(bytes[0]))
    return fmt::format("'{}' is not ASCII, and may stand only in a string or a comment{}", invalid, ending);
  if (bytes[0] < ' ') return fmt::format("unexpected control character {:#04x}", int{bytes[0]});
  return fmt::format("unexpected character '{}'", invalid);
}

Tokens tokenize(std::string_view text) {
  Tokens tokens;
  int line = 0;
  bool starts_line = true;
  bool follows_space = false;
  while (!text.empty()) {
    std::size_t length = text[0] == '\n' ? 1 : space_length(text);
    if (length > 0) {
      starts_line = starts_line || text[0] == '\n';
      follows_space = true;
    } else {
      const Lexeme lexeme = scan(text);
      length = lexeme.length;
      tokens.push_back({lexeme.kind, std::string(text.substr(0, length)), line, starts_line, follows_space});
      starts_line = follows_space = false;
    }
    line += static_cast<int>(std::count(text.begin(), text.begin() + length, '\n'));
    text.remove_prefix(length);
  }
  return tokens;
}

std::string with_real_fractions(std::string_view text) {
  std::string written;
  std::array<std::string_view, 4> last{};  // A fraction would be the last three of these tokens.
  std::size_t copied = 0;
  bool is_condition = false;  // The condition of an #if has only whole numbers.
  for (std::size_t at = 0; at < text.size();) {
    is_condition = is_condition && text[at] != '\n';
    const std::size_t gap = text[at] == '\n' ? 1 : space_length(text.substr(at));
    if (gap > 0) {
      at += gap;
      continue;
    }
    last = {last[1], last[2], last[3], text.substr(at, scan(text.substr(at)).length)};
    at += last[3].size();
    is_condition = is_condition || (last[2] == "#" && last[3].ends_with("if"));
    const std::uint64_t dividend = decimal_value(last[1]), divisor = decimal_value(last[3]);
    const bool begins_term = last[0] != "*" && last[0] != "/" && last[0] != "%";
    if (is_condition || !begins_term || last[2] != "/" || divisor == 0 || dividend % divisor == 0) continue;
    const auto end = static_cast<std::size_t>(last[1].data() - text.data()) + last[1].size();
    written.append(text.substr(copied, end - copied)).append(".0");
    copied = end;
  }
  return written.append(text.substr(copied));
}

std::string unquoted(const Token& literal) {
  std::string_view text = std::string_view(literal.text).substr(1, literal.text.size() - 2);
  std::string characters;
  while (!text.empty()) {
    if (const std::size_t length = continuation_length(text); length > 0) {
      text.remove_prefix(length);
      continue;
    }
    const char first = text[0];
    text.remove_prefix(1);
    characters += first == '\\' && !text.empty() ? take_escape(text) : first;
  }
  return characters;
}

Location below(Location start, int line) {
  if (start.line > 0) start.line += line;
  return start;
}

}  // namespace psim::script
