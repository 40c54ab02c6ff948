#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace psim {

std::vector<std::string> split_at(std::string_view text, char separator);

// This holds the text given for one option. Each accessor throws an InputError if it cannot read the text.
struct OptionValue {
  std::string option;  // This is the option's long name.
  std::string text;    // A flag has "true" or "false".
  Location where;      // This is a place in [run], or has no file for the command line.

  bool flag() const;
  // The result is exact to 64 bits, even if it is written as 1e10 or 2.5e6.
  std::uint64_t whole_number(std::uint64_t low, std::uint64_t high) const;
  // Returns a whole number from 1, or 0 for "auto".
  std::uint64_t size(std::uint64_t high) const;
  // Refuses an empty text.
  std::string path() const;
  // Reads 90s, 5min, 1h30m, 2d, or SLURM's [days-]hours:minutes:seconds.
  double seconds() const;
  // Reads a list such as 0,1,3.
  std::vector<int> list_of_indices() const;
  std::size_t index_among(const std::vector<std::string>& words) const;

  template <class Enum>
  Enum one_of(std::initializer_list<Enum> choices) const {
    std::vector<std::string> words;
    for (const Enum choice : choices) words.emplace_back(name_of(choice));
    return std::data(choices)[index_among(words)];
  }

  [[noreturn]] void refuse(std::string_view reason) const;
};

}  // namespace psim
