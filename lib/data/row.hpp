#pragma once

#include <string_view>
#include <vector>

#include "lib/data/text.hpp"

namespace psim {

// One line of a table: numbers, a comment or title, or nothing.
class Row {
 public:
  // Refuses a line that could be a damaged row. `among_rows` says that no title is to be expected.
  void read(std::string_view line, const LineReader& reader, bool among_rows);

  bool is_comment() const { return is_comment_; }
  // How many numbers end a title that has no comment mark and is no "key = value".
  std::size_t numbers_in_title() const;
  const std::vector<double>& numbers() const { return numbers_; }

 private:
  struct Field {
    std::string_view gap;  // the separators before it
    std::string_view text;
  };

  void split(std::string_view line);
  bool is_prose(bool among_rows) const;
  static bool looks_like_row(std::string_view line, bool among_rows);
  void check_separators(const LineReader& reader) const;

  std::vector<Field> fields_;
  std::vector<double> numbers_;
  bool is_comment_ = false;
  bool has_semicolons_ = false;  // between the numbers of the last row
};

}  // namespace psim
