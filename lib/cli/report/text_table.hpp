#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace psim {

// Spells out control characters, as \x1b, so that a user's text cannot steer the terminal.
std::string printable(std::string_view text);
// Does the same, but keeps line breaks and tabs.
std::string printable_lines(std::string_view text);

// Escapes a text so that Markdown shows it as it is, even in a table's cell.
std::string markdown_escaped(std::string_view text);

class TextTable {
 public:
  enum class Align { kLeft, kRight };
  struct Column {
    std::string heading;  // If the first column has none, text() has no line of headings.
    Align align = Align::kLeft;
  };

  explicit TextTable(std::vector<Column> columns);

  // A row must have one cell for each column.
  void add(std::vector<std::string> cells);

  std::string text() const;
  std::string markdown() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;  // The first row holds the headings.
};

}  // namespace psim
