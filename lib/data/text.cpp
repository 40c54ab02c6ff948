#include "lib/data/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "lib/base/lookalikes.hpp"
#include "lib/base/utf8.hpp"

namespace psim {

LineReader::LineReader(const DataFile& file) : file_(file), rest_(file.text()) {
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
}

std::optional<std::string_view> LineReader::next() {
  if (rest_.empty()) return std::nullopt;
  ++line_;
  text_ = {};
  const auto ends_line = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
  std::string_view text(rest_.begin(), std::ranges::find_if(rest_, ends_line));
  rest_.remove_prefix(text.size());
  if (rest_.starts_with('\0')) refuse("this is UTF-16 or a binary file. Save it as plain text, in UTF-8.");
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text_ = text.substr(0, text.find_last_not_of(" \t") + 1);
}

void LineReader::refuse(std::string_view reason) const {
  const std::string hint = lookalike_hint(text_.substr(0, text_.find('#')));
  throw InputError({file_.path(), line_}, reason.ends_with(hint) ? reason : std::string(reason) + hint);
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const char* const last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data(), last, value);
  if (end != last && word.find(kUnicodeMinus) != std::string_view::npos)
    return parse_number(with_plain_characters(word));
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (end != last) {
    if (*end != 'D' && *end != 'd') return std::nullopt;
    return parse_number(std::string(word).replace(end - word.data(), 1, "e"));
  }
  // A number that is too small for a double becomes 0.
  if (error == std::errc::result_out_of_range) value = std::strtod(std::string(word).c_str(), nullptr);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_spreadsheet_error(std::string_view word) {
  constexpr std::string_view kErrors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::ranges::find(kErrors, word) != std::end(kErrors);
}

std::string quoted_word(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  return "'" + as_valid_utf8(word.substr(0, kLongest)) + (word.size() > kLongest ? "...'" : "'");
}

}  // namespace psim
