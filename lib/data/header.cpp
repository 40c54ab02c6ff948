#include "lib/data/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "lib/data/text.hpp"

namespace psim {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Returns the first position of `word` that is no part of a longer word, or npos.
std::size_t find_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end])))
      return at;
  }
  return std::string_view::npos;
}

// A word such as 2theta is the title of a column, and not 2 with a unit.
bool is_two_theta(std::string_view word) {
  if (!word.starts_with('2')) return false;
  word.remove_prefix(std::min(word.find_first_not_of("-_*", 1), word.size()));
  return word.starts_with('t') || word.starts_with('T') || word.starts_with("θ") || word.starts_with("Θ");
}

// Reads numbers up to the first other word. The last may carry a unit, as in 300K. If `is_setting`, the text
// is no prose, so a first word that begins as a number must be one.
std::vector<double> leading_numbers(std::string_view text, bool is_setting, const Location& where) {
  constexpr std::string_view kGaps = " \t:=;[]()\"";
  std::vector<double> numbers;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kGaps), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(kGaps));
    text.remove_prefix(word.size());
    const std::size_t last_digit = word.find_last_of("0123456789");
    if (last_digit == std::string_view::npos || is_two_theta(word)) return numbers;
    const std::string_view unit = word.substr(last_digit + 1);
    const std::optional<double> number = parse_number(word.substr(0, last_digit + 1));
    if (!number || unit.starts_with('O') || unit.starts_with(".O")) {
      if (!is_setting || !numbers.empty() || word.find_first_of("+-.O0123456789") != 0) return numbers;
      throw InputError(where, fmt::format("{} is no number. Write digits, a decimal point, and spaces "
                                          "between numbers.",
                                          quoted_word(word)));
    }
    numbers.push_back(*number);
    if (unit.find_first_not_of(".,") != std::string_view::npos) return numbers;
  }
}

}  // namespace

Header::Setting Header::find(std::string_view key) const {
  const std::string wanted = boost::to_lower_copy(std::string(key));
  Setting within_line;
  for (const Line& line : lines_) {
    const std::size_t at = find_word(boost::to_lower_copy(line.text), wanted);
    if (at == std::string_view::npos) continue;
    const std::string_view text = line.text, rest = text.substr(at + key.size());
    const bool leads = std::none_of(text.begin(), text.begin() + at, is_word_character);
    std::vector<double> found = leading_numbers(rest, leads, line.where);
    if (found.empty()) continue;
    if (leads) return {std::move(found)};
    const bool is_marked = rest.find_first_of("=:") == rest.find_first_not_of(" \t");
    if (within_line.numbers.empty()) within_line = {std::move(found), is_marked ? nullptr : &line};
  }
  return within_line;
}

std::vector<double> Header::numbers(std::string_view key) const { return find(key).numbers; }

std::optional<double> Header::number(std::string_view key) const {
  const std::vector<double> found = numbers(key);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string Header::warning_for(std::string_view key) const {
  const Setting setting = find(key);
  if (setting.prose == nullptr) return "";
  return fmt::format("line {0} could be prose, but sets {1} to {2}. Reword it, or write '{1} = {2}'.",
                     setting.prose->where.line, key, setting.numbers.front());
}

std::string Header::text() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).append("\n");
  return text;
}

bool Header::mentions(std::string_view text) const {
  return std::ranges::any_of(lines_, [&](const Line& line) { return boost::icontains(line.text, text); });
}

}  // namespace psim
