#include "lib/data/row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "lib/base/lookalikes.hpp"

namespace psim {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_separator(char c) {
  return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"' || c == '(' || c == ')';
}

bool has(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

// Accepts a number, or what a typing error or a failed calculation makes of one.
bool stands_for_number(std::string_view word) {
  if (word == "O" || word == "nan" || word == "NaN" || word == "inf" || word == "Inf") return true;
  if (word == "NA" || word == "N/A" || is_spreadsheet_error(word)) return true;
  std::string mended(word.substr(std::min(word.find_first_of("+-.Ool0123456789"), word.size())));
  const bool starts_with_letters = word.size() > mended.size() && static_cast<unsigned char>(word[0]) < 0x80;
  std::ranges::replace_if(
      mended, [](char c) { return c == 'O' || c == 'o' || c == 'l'; }, '0');
  return !starts_with_letters && has(word, kDigits) && parse_number(mended);
}

// A semicolon also separates numbers, and a percent sign or a slash that touches a number is part of it.
bool begins_comment(std::string_view gap, std::string_view word) {
  if (word[0] == '#' || word[0] == '%' || word[0] == '/') return !is_spreadsheet_error(word);
  return has(gap, ";") && !stands_for_number(word);
}

// The text 0,5 could be a half. So could 0,5e-3 be one number, but not 0.1,5 or 0,-5.
bool could_be_one_number(std::string_view before, std::string_view after) {
  return !has(before, ".eEdD") && !has(after, ".+") && has(after.substr(0, 1), kDigits);
}

// Returns the length of the uncertainty that `rest` begins with, such as the (4) in 2.3379(4), or else 0.
std::size_t length_of_uncertainty(std::string_view rest) {
  if (!rest.starts_with('(')) return 0;
  const std::size_t end = rest.find_first_not_of(".0123456789", 1);
  return end != std::string_view::npos && rest[end] == ')' ? end + 1 : 0;
}

}  // namespace

void Row::read(std::string_view line, const LineReader& reader, bool among_rows) {
  numbers_.clear();
  fields_.clear();
  is_comment_ = false;
  // This also skips a spreadsheet's empty row.
  if (std::ranges::all_of(line, is_separator)) return;
  if (has_semicolons_ && line[0] == ';' && has(line.substr(1, 1), "+-.0123456789")) {
    reader.refuse("the first field is empty. Fill it in, or put # before a comment.");
  }
  if (line[0] != ';') split(line);
  is_comment_ = fields_.empty();
  if (is_comment_) return;
  for (const Field& field : fields_) {
    if (const std::optional<double> number = parse_number(field.text)) {
      numbers_.push_back(*number);
    } else if (is_prose(among_rows) && !looks_like_row(line, among_rows)) {
      numbers_.clear();
      is_comment_ = true;
      return;
    } else {
      reader.refuse(fmt::format("{} is no finite number. Correct it, or put # before a comment.",
                                quoted_word(field.text)));
    }
  }
  if (line.find(',') != std::string_view::npos || line.find(';') != std::string_view::npos)
    check_separators(reader);
  has_semicolons_ = fields_.size() > 1 && has(fields_[1].gap, ";");
}

std::size_t Row::numbers_in_title() const {
  const auto is_word = [](const Field& field) { return !parse_number(field.text); };
  const auto last_word = std::find_if(fields_.rbegin(), fields_.rend(), is_word);
  return last_word == fields_.rend() || has(last_word->text, ":=") ? 0 : last_word - fields_.rbegin();
}

// Leaves out uncertainties, and a comment at the end.
void Row::split(std::string_view line) {
  for (auto at = line.begin(); at != line.end();) {
    const auto begin = std::find_if_not(at, line.end(), is_separator);
    if (begin == line.end()) return;
    const auto end = std::find_if(begin + 1, line.end(), [](char c) { return is_separator(c) || c == '#'; });
    const Field field{{at, begin}, {begin, end}};
    if (begins_comment(field.gap, field.text)) return;
    fields_.push_back(field);
    at = end + length_of_uncertainty({end, line.end()});
  }
}

bool Row::is_prose(bool among_rows) const {
  const auto numbers =
      std::ranges::count_if(fields_, [](const Field& field) { return stands_for_number(field.text); });
  if (among_rows) {
    return numbers == 0 && std::ranges::none_of(fields_, [](const Field& field) {
             return has(field.text.substr(0, 2), kDigits);
           });
  }
  const std::string_view first = fields_.front().text;
  if (stands_for_number(first)) return 2 * numbers < std::ssize(fields_);
  return !has(first, kDigits) || numbers == 0 || numbers + 1 < std::ssize(fields_);
}

// A line may only look like a row, if it has full-width digits or non-breaking spaces.
bool Row::looks_like_row(std::string_view line, bool among_rows) {
  const std::string plain = with_plain_characters(line);
  Row row;
  row.split(plain);
  return !row.fields_.empty() && !row.is_prose(among_rows);
}

void Row::check_separators(const LineReader& reader) const {
  const bool has_other_gaps = std::any_of(fields_.begin() + 1, fields_.end(), [](const Field& field) {
    return !has(field.gap, ",") || field.gap.find_first_not_of(",\"") != std::string_view::npos;
  });
  std::ptrdiff_t quotes = 0;
  for (std::size_t i = 1; i < fields_.size(); ++i) {
    const std::string_view gap = fields_[i].gap, before = fields_[i - 1].text, after = fields_[i].text;
    quotes += std::ranges::count(fields_[i - 1].gap, '"');
    if (std::ranges::count(gap, ',') + std::ranges::count(gap, ';') > 1) {
      reader.refuse(fmt::format("the field after {} is empty. Give it a number.", quoted_word(before)));
    }
    const bool has_leading_zero = after.size() > 1 && after[0] == '0' && has(after.substr(1, 1), kDigits);
    const bool is_doubtful = has_other_gaps || has_leading_zero || quotes % 2 == 1;
    if (gap == "," && could_be_one_number(before, after) && is_doubtful) {
      reader.refuse(fmt::format(
          "the comma in '{},{}' could be a decimal mark or a separator. Save the table with decimal points.",
          before, after));
    }
  }
}

}  // namespace psim
