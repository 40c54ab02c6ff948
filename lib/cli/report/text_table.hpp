#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace psim {

// Spells out control characters, as \x1b, so that a user's text cannot steer the terminal.
std::string printable(std::string_view text);
// The same, but line breaks and tabs stay.
std::string printable_lines(std::string_view text);

// Text that Markdown shows as it is, also in a table's cell.
std::string markdown_escaped(std::string_view text);

class TextTable {
 public:
  enum class Align { kLeft, kRight };
  struct Column {
    std::string heading;  // if the first has none, text() has no line of headings
    Align align = Align::kLeft;
  };

  explicit TextTable(std::vector<Column> columns);

  // One cell for each column.
  void add(std::vector<std::string> cells);

  std::string text() const;
  std::string markdown() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;  // the headings first
};

}  // namespace psim
