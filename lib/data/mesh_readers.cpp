#include "lib/data/mesh_readers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace psim {
namespace {

std::string ends_before(std::string_view expected) {
  return fmt::format("the file ends where {} should follow. Is it complete?", expected);
}

}  // namespace

std::string fault_of_whole_number(double value, std::string_view what, int most) {
  if (value == std::floor(value) && value >= 0 && value <= most) return "";
  return fmt::format("{} is {}. Give a whole number from 0 to {}.", what, value, most);
}

bool WordReader::advance() {
  words.clear();
  while (words.empty()) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return false;
    for (std::string_view rest = line->substr(0, line->find('#')); !rest.empty();) {
      const std::size_t gap = std::min(rest.find_first_of(" \t"), rest.size());
      if (gap > 0) words.push_back(rest.substr(0, gap));
      rest.remove_prefix(std::max<std::size_t>(gap, 1));
    }
  }
  return true;
}

void WordReader::advance_to(std::string_view expected) {
  if (!advance()) refuse(ends_before(expected));
}

double WordReader::number(std::size_t index) const {
  if (index >= words.size())
    refuse(fmt::format("this line needs at least {} numbers. Complete it.", index + 1));
  const std::optional<double> value = parse_number(words[index]);
  if (!value) refuse(fmt::format("{} is no finite number. Correct it.", quoted_word(words[index])));
  return *value;
}

int WordReader::count(std::size_t index, std::string_view what) const {
  const double value = number(index);
  const std::string fault = fault_of_whole_number(value, what, std::numeric_limits<int>::max());
  if (!fault.empty()) refuse(fault);
  return static_cast<int>(value);
}

std::string_view WordReader::rest() const {
  std::string_view text = file_.text();
  text.remove_prefix(std::min(text.find_first_of("\r\n", words.back().data() - text.data()), text.size()));
  return text.substr(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
}

std::string_view ByteReader::take(std::size_t size) {
  if (size > rest_.size()) refuse(ends_before(expected_));
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

double ByteReader::next(NumberType type) {
  const std::string_view bytes = take(type.bytes);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bits = bits << 8 | static_cast<unsigned char>(bytes[is_big_endian_ ? i : bytes.size() - 1 - i]);
  if (type.kind != NumberType::kReal) {
    const double span = std::ldexp(1, 8 * static_cast<int>(type.bytes));
    const auto value = static_cast<double>(bits);
    return type.kind == NumberType::kSigned && value >= span / 2 ? value - span : value;
  }
  const double value =
      type.bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (!std::isfinite(value))
    refuse(fmt::format("{} has {}, which is no finite number. Correct it.", expected_, value));
  return value;
}

void ByteReader::finish() const {
  if (rest_.find_first_not_of(std::string_view(" \t\r\n\0", 5)) != std::string_view::npos)
    warn({file_.path()}, std::string(kRestOfMeshIsNotRead));
}

void ByteReader::refuse(std::string_view reason) const {
  throw InputError({file_.path()},
                   fmt::format("after {} bytes, {}", file_.text().size() - rest_.size(), reason));
}

}  // namespace psim
