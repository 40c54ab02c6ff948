#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace psim {

// The text given for one option. Each reading throws an InputError if the text is something else.
struct OptionValue {
  std::string option;  // its long name
  std::string text;    // "true" or "false" for a flag
  Location where;      // in [run]; no file for the command line

  bool flag() const;
  // Exact to 64 bits, also when written as 1e10 or 2.5e6.
  std::uint64_t whole_number(std::uint64_t low, std::uint64_t high) const;
  // A whole number from 1, or 0 for "auto".
  std::uint64_t size(std::uint64_t high) const;
  // Not empty.
  std::string path() const;
  // From 90s, 5min, 1h30m, 2d or, as SLURM has it, [days-]hours:minutes:seconds.
  double seconds() const;
  // Such as 0,1,3.
  std::vector<int> list_of_indices() const;
  // Where the text stands among the words.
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
