#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"

namespace psim {

// The comments and titles of a table, in which McStas's files keep settings: "# sigma_abs 0.231 in barn",
// "# Vc=66.4", "# xylimits: -1 1 -2 2".
class Header {
 public:
  void add(Location where, std::string_view text) { lines_.push_back({std::move(where), std::string(text)}); }

  // The numbers that follow a key, which is a whole word in either case. Of several lines that have some, the
  // first that starts with the key counts, or else the first.
  std::vector<double> numbers(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;

  // An objection if those numbers come from the middle of a line, with no = or : after the key. Else empty.
  std::string doubt_about(std::string_view key) const;

  // Whether a line holds this text, in either case.
  bool mentions(std::string_view text) const;

 private:
  struct Line {
    Location where;
    std::string text;
  };
  struct Setting {
    std::vector<double> numbers;
    const Line* prose = nullptr;  // its line, if that could be prose
  };
  Setting find(std::string_view key) const;

  std::vector<Line> lines_;
};

}  // namespace psim
