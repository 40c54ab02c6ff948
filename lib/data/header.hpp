#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace psim {

// A Header holds the comments and titles of a table, in which McStas's files keep settings such as "#
// sigma_abs 0.231 in barn", "# Vc=66.4" or "# xylimits: -1 1 -2 2".
class Header {
 public:
  void add(Location where, std::string_view text) { lines_.push_back({std::move(where), std::string(text)}); }

  // Returns the numbers that follow a key, which is a whole word in either case. If several lines have some,
  // the first line that starts with the key counts, or else the first of all.
  std::vector<double> numbers(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;

  // Returns a warning if those numbers stand in mid-line with no = or : after the key, and otherwise "".
  std::string warning_for(std::string_view key) const;

  // Returns whether a line holds this text, in either case.
  bool mentions(std::string_view text) const;

  // Returns all the lines, each with its end.
  std::string text() const;

 private:
  struct Line {
    Location where;
    std::string text;
  };
  struct Setting {
    std::vector<double> numbers;
    const Line* prose = nullptr;  // This points to the setting's line, if that could be prose.
  };
  Setting find(std::string_view key) const;

  std::vector<Line> lines_;
};

}  // namespace psim
