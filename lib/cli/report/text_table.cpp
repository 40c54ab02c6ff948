#include "lib/cli/report/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace psim {
namespace {

std::string escape_controls(std::string_view text, std::string_view kept) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == 0xc2 && next >= 0x80 && next <= 0x9f) {  // These are the controls U+0080 to U+009F, in UTF-8.
      result += fmt::format("\\x{:02x}", next);
      ++i;
    } else if ((byte < 0x20 || byte == 0x7f) && kept.find(text[i]) == std::string_view::npos) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += text[i];
    }
  }
  return result;
}

// Counts characters, not the bytes of their UTF-8.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text) { return escape_controls(text, ""); }

std::string printable_lines(std::string_view text) { return escape_controls(text, "\n\t"); }

std::string markdown_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\|*<[").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_.front().push_back(column.heading);
}

void TextTable::add(std::vector<std::string> cells) {
  assert(cells.size() == columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::text() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string result;
  for (std::size_t r = columns_.front().heading.empty() ? 1 : 0; r < rows_.size(); ++r) {
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string& cell = rows_[r][i];
      const std::string padding(widths[i] - width_of(cell), ' ');
      line += columns_[i].align == Align::kLeft ? cell + padding : padding + cell;
      line += "  ";
    }
    result += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return result;
}

std::string TextTable::markdown() const {
  std::string result;
  for (const auto& row : rows_) {
    for (const std::string& cell : row) result += fmt::format("| {} ", markdown_escaped(cell));
    result += "|\n";
    if (&row != &rows_.front()) continue;
    for (const Column& column : columns_) result += column.align == Align::kLeft ? "|---" : "|--:";
    result += "|\n";
  }
  return result;
}

}  // namespace psim
