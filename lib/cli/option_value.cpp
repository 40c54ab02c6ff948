#include "lib/cli/option_value.hpp"

#include <fmt/ranges.h>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

namespace psim {
namespace {

template <class Integer>
std::optional<Integer> parse_digits(std::string_view text) {
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

// Moves the decimal point in the text, because a double would round above 2^53.
std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  std::size_t exponent = 0;
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    std::string_view power = text.substr(e + 1);
    if (power.starts_with('+')) power.remove_prefix(1);
    const auto parsed = parse_digits<std::uint8_t>(power);
    if (!parsed) return std::nullopt;
    exponent = *parsed;
    text = text.substr(0, e);
  }
  if (text.empty() || text == ".") return std::nullopt;
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  if (fraction.find_first_not_of('0', exponent) != std::string::npos) return std::nullopt;
  fraction.resize(exponent, '0');
  return parse_digits<std::uint64_t>(std::string(text.substr(0, point)) + fraction);
}

// Returns seconds, or 0 if the text is not [days-]hours:minutes:seconds.
double parse_clock_time(const std::string& text) {
  const std::size_t dash = text.find('-');
  const auto days = dash == std::string::npos ? 0U : parse_digits<unsigned>(text.substr(0, dash));
  if (!days || std::ranges::count(text, ':') != 2) return 0;
  double seconds = 0;
  for (const std::string& piece : split_at(text.substr(dash + 1), ':')) {
    const auto part = parse_digits<unsigned>(piece);
    if (!part) return 0;
    seconds = 60 * seconds + *part;
  }
  return seconds + 86400.0 * *days;
}

// Returns seconds, or 0 if the text is not a time such as 1h30m.
double parse_time_with_units(std::string_view text) {
  static const std::map<std::string_view, double> units = {{"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                           {"min", 60},  {"h", 3600}, {"d", 86400}};
  double seconds = 0;
  while (!text.empty()) {
    double number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(parsed.ptr - text.data());
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789."));
    if (parsed.ec != std::errc() || number < 0 || !units.contains(unit)) return 0;
    seconds += number * units.at(unit);
    text.remove_prefix(unit.size());
  }
  return seconds;
}

}  // namespace

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, [=](char c) { return c == separator; });
  return pieces;
}

std::string OptionValue::path() const {
  if (text.empty()) refuse("expected the name of a file.");
  return text;
}

double OptionValue::seconds() const {
  std::string compact = text;
  std::erase(compact, ' ');
  const double time = std::max(parse_clock_time(compact), parse_time_with_units(compact));
  if (!(time > 0) || !std::isfinite(time))
    refuse("expected a time with its unit, such as 90s, 5min, 2h or 1d, or hours:minutes:seconds.");
  return time;
}

bool OptionValue::flag() const { return index_among({"true", "false"}) == 0; }

std::uint64_t OptionValue::whole_number(std::uint64_t low, std::uint64_t high) const {
  const auto value = parse_whole_number(text);
  if (!value || *value < low || *value > high) {
    refuse(fmt::format("expected a whole number from {} to {}.", low, high));
  }
  return *value;
}

std::uint64_t OptionValue::size(std::uint64_t high) const {
  return text == "auto" ? 0 : whole_number(1, high);
}

std::vector<int> OptionValue::list_of_indices() const {
  std::vector<int> indices;
  for (const std::string& piece : split_at(text, ',')) {
    const auto index = parse_digits<int>(piece);
    if (!index || *index < 0) refuse("expected numbers from 0 with commas between them, such as 0,1.");
    indices.push_back(*index);
  }
  return indices;
}

std::size_t OptionValue::index_among(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) {
    refuse(fmt::format("expected {}.{}", fmt::join(words, " or "), did_you_mean(text, words)));
  }
  return found - words.begin();
}

void OptionValue::refuse(std::string_view reason) const {
  const std::string shown = text.empty() ? "\"\"" : text;
  throw InputError(where, where.file.empty() ? fmt::format("--{} {}: {}", option, shown, reason)
                                             : fmt::format("[run] {} = {}: {}", option, shown, reason));
}

}  // namespace psim
