#pragma once

#include <string_view>
#include <vector>

#include "lib/data/text.hpp"

namespace psim {

// A Row is one line of a table, which holds numbers, a comment or title, or nothing.
class Row {
 public:
  // Refuses a line that could be a damaged row. `among_rows` says that no title is to be expected.
  void read(std::string_view line, const LineReader& reader, bool among_rows);

  bool is_comment() const { return is_comment_; }
  // Counts the numbers that end a title which has no comment mark and is no "key = value".
  std::size_t numbers_in_title() const;
  const std::vector<double>& numbers() const { return numbers_; }

 private:
  struct Field {
    std::string_view gap;  // These are the separators before the field.
    std::string_view text;
  };

  void split(std::string_view line);
  bool is_prose(bool among_rows) const;
  static bool looks_like_row(std::string_view line, bool among_rows);
  void check_separators(const LineReader& reader) const;

  std::vector<Field> fields_;
  std::vector<double> numbers_;
  bool is_comment_ = false;
  bool has_semicolons_ = false;  // Semicolons separated the numbers of the last row.
};

}  // namespace psim
