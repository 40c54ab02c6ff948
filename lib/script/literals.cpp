// This part of the Compiler reads numbers, characters and strings.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "lib/script/compiler.hpp"

namespace psim::script {

Operand Compiler::number(const std::string& text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const char* const first = text.data() + (is_hex ? 2 : 0);
  const char* const last = text.data() + text.size();
  const auto suffix_after = [&](const std::from_chars_result& read, std::string_view letters) {
    const std::string_view suffix(read.ptr, last - read.ptr);
    if (read.ec == std::errc::result_out_of_range) fail(fmt::format("the number {} is out of range", text));
    if (read.ec != std::errc() || suffix.find_first_not_of(letters) != std::string_view::npos) {
      fail(fmt::format("'{}' is not a number", text));
    }
    return suffix;
  };

  if (text.find_first_of(is_hex ? "pP" : ".eE") != std::string::npos) {
    double value = 0;
    const auto format = is_hex ? std::chars_format::hex : std::chars_format::general;
    const std::string_view suffix = suffix_after(std::from_chars(first, last, value, format), "fFlL");
    const Operand real = Operand::constant(types_.real(), kernel::real_cell(value));
    return suffix == "f" || suffix == "F" ? out().convert(real, types_.real(4)) : real;
  }

  const int base = is_hex ? 16 : text[0] == '0' ? 8 : 10;
  std::uint64_t value = 0;
  const std::string_view suffix = suffix_after(std::from_chars(first, last, value, base), "uUlL");
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  const bool is_long = suffix.find_first_of("lL") != std::string_view::npos;
  const int bytes = is_long || value >> (is_unsigned || base != 10 ? 32 : 31) != 0 ? 8 : 4;
  const Type* type = types_.integer(bytes, is_unsigned || value >> (8 * bytes - 1) != 0);
  Operand whole = Operand::constant(type, kernel::integer_cell(static_cast<std::int64_t>(value)));
  whole.is_bits = base != 10;
  return whole;
}

Operand Compiler::character(const Token& token) {
  const std::string text = unquoted(token);
  if (text.size() != 1)
    fail(fmt::format("{} is not one character; a string takes double quotes", token.text));
  return Operand::constant(types_.integer(), character_cell(text[0]));
}

std::string Compiler::joined_strings() {
  std::string text;
  while (peek().kind == Token::kString) text += unquoted(take());
  return text;
}

Operand Compiler::string_literal() {
  const std::string text = joined_strings();
  if (runs_once_) {
    const kernel::Pointer pointer = contents_.add_string(text, 0, out().here());
    return {Operand::kAddress, types_.string(), Operand::kHeap, pointer.begin, pointer.size};
  }
  const Type* type = checked_array(types_.integer(1), static_cast<std::int64_t>(text.size()) + 1);
  const int first = contents_.add_static('"' + text + '"', type->cells, out().here());
  std::ranges::transform(text, contents_.statics.begin() + first, character_cell);
  return Operand::variable(type, Operand::kStatics, first);
}

}  // namespace psim::script
