#include "lib/script/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "kernels/script/operations.hpp"

namespace psim::script {
namespace {

constexpr int kWidestField = 10000;

template <class Argument>
std::string printed(const std::string& specification, Argument argument) {
  std::string text(std::snprintf(nullptr, 0, specification.c_str(), argument), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), argument);
  return text;
}

// Unlike C's printf, the Formatter converts a number of the wrong type.
class Formatter {
 public:
  explicit Formatter(std::span<const Printed> arguments)
      : format_(arguments[0].text), rest_(arguments.subspan(1)) {}

  std::string run() {
    std::string text;
    while (!format_.empty()) {
      const char c = format_[0];
      format_.remove_prefix(1);
      if (c == '%') {
        text += conversion();
      } else {
        text += c;
      }
    }
    return text;
  }

 private:
  std::string_view take_any(std::string_view letters) {
    const std::string_view taken = format_.substr(0, format_.find_first_not_of(letters));
    format_.remove_prefix(taken.size());
    return taken;
  }

  const Printed& next(bool wants_string) {
    if (rest_.empty()) throw std::invalid_argument("the format asks for more values than are given");
    const Printed& argument = rest_[0];
    rest_ = rest_.subspan(1);
    if (wants_string != (argument.kind == kernel::kPrintedString)) {
      throw std::invalid_argument(wants_string ? "%s needs a string" : "a string must be printed with %s");
    }
    return argument;
  }

  long long next_integer() {
    const Printed& argument = next(false);
    return argument.kind == kernel::kPrintedReal ? kernel::operation::truncate(argument.value.real)
                                                 : argument.value.integer;
  }

  double next_real() {
    const Printed& argument = next(false);
    if (argument.kind == kernel::kPrintedReal) return argument.value.real;
    const long long whole = argument.value.integer;
    return argument.kind == kernel::kPrintedUnsigned ? double(kernel::U64(whole)) : double(whole);
  }

  // Reads a width or a precision.
  long long field() {
    long long size = take_any("*").empty() ? 0 : next_integer();
    const std::string_view digits = take_any("0123456789");
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    if (size < -kWidestField || size > kWidestField)
      throw std::invalid_argument("a field of the format is too wide");
    return size;
  }

  std::string conversion() {
    const std::string_view whole = format_;
    std::string specification = "%" + std::string(take_any("-+ #0"));
    if (const long long width = field(); width != 0) specification += std::to_string(width);
    if (!take_any(".").empty()) {
      if (const long long precision = field(); precision >= 0)
        specification += "." + std::to_string(precision);
    }
    const bool is_long = take_any("hlLzjt").find_first_not_of('h') != std::string_view::npos;
    const char letter = format_.empty() ? '\0' : format_[0];
    const auto is_among = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (letter == 'n') throw std::invalid_argument("%n is not available");
    if (!is_among("%scdiuoxXeEfFgGaA")) {  // The C library also prints the % of "5 % of".
      format_ = whole;
      return "%";
    }
    format_.remove_prefix(1);
    if (letter == '%') return "%";
    if (letter == 's') return printed(specification + letter, next(true).text.c_str());
    if (letter == 'c') return printed(specification + letter, static_cast<int>(next_integer()));
    if (!is_among("diuoxX")) return printed(specification + letter, next_real());
    const long long value = next_integer();
    return is_long ? printed(specification + "ll" + letter, value)
                   : printed(specification + letter, static_cast<int>(value));
  }

  std::string_view format_;
  std::span<const Printed> rest_;
};

std::string describe_access(const kernel::Pointer& pointer, bool writes) {
  if (pointer.space == kernel::kNowhere) return "the script follows a null pointer";
  if (pointer.size == 0) return "an index is far out of bounds";
  if (!pointer.holds(1)) {
    return fmt::format("index {} is out of bounds: there are {} values, counted from 0", pointer.offset,
                       pointer.size);
  }
  if (writes && pointer.space != kernel::kLocalSpace) {
    return "the script writes through a pointer to memory that is shared by all rays, or was freed. "
           "Keep what changes for each ray in uservars";
  }
  return "a pointer is out of bounds: what it points to is too small, or no longer exists";
}

}  // namespace

std::string format_like_printf(std::span<const Printed> arguments) { return Formatter(arguments).run(); }

std::string read_string(const kernel::ScriptMemory& memory, kernel::Cell pointer) {
  if (pointer.integer == 0) return "(null)";
  std::string text(std::max(memory.string_length(pointer), 0), '\0');
  const kernel::Cell* first = memory.readable(pointer);
  for (std::size_t i = 0; i < text.size(); ++i) text[i] = static_cast<char>(first[i].integer);
  return text;
}

std::string describe(kernel::ScriptFault fault, kernel::Cell detail) {
  switch (fault) {
    case kernel::kBadRead: return describe_access(kernel::Pointer::from(detail), false);
    case kernel::kBadWrite: return describe_access(kernel::Pointer::from(detail), true);
    case kernel::kUnendedString: return "a string runs out of bounds: it has no closing zero";
    case kernel::kZeroDivisor: return "division of whole numbers by zero";
    case kernel::kTooManySteps: return "the script takes too many steps; is this loop endless?";
    case kernel::kTooDeep: return "calls are nested too deeply; is this recursion endless?";
    default: return fmt::format("the script calls exit({})", detail.integer);
  }
}

std::string describe_unset_read(const std::string& variable) {
  return fmt::format(
      "a ray reads {} without having set it. In McStas it would find what an earlier ray left, but psim "
      "traces rays in parallel. If the value belongs to one ray, move the variable to USERVARS, where it "
      "starts at 0; if it is the same for all, set it in INITIALIZE alone.",
      variable);
}

}  // namespace psim::script
