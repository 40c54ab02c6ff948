#include "lib/data/table.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>

#include "lib/base/lookalikes.hpp"
#include "lib/data/row.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

// McStas's image monitors follow their intensities with two more matrices of the same size.
bool begins_errors_of_monitor(std::string_view comment) { return comment.starts_with("# Errors ["); }

void append_row(Table& table, const std::vector<double>& numbers, const LineReader& reader) {
  if (table.rows() == 0) table.columns = numbers.size();
  if (numbers.size() != table.columns) {
    reader.refuse(
        fmt::format("this row has {} number{}, but the one at line {} has {}. Give all rows as many.",
                    numbers.size(), numbers.size() == 1 ? "" : "s", table.lines.back(), table.columns));
  }
  table.values.insert(table.values.end(), numbers.begin(), numbers.end());
  table.lines.push_back(reader.line());
}

std::vector<Table> read_tables(const DataFile& file, bool comments_divide) {
  LineReader reader(file);
  std::vector<Table> tables(1);
  Row row;
  int title_line = 0;
  std::size_t numbers_in_title = 0;
  while (const auto line = reader.next()) {
    const bool among_rows = tables.back().rows() > 0;
    row.read(*line, reader, among_rows && !comments_divide);
    if (row.is_comment()) {
      if (among_rows && comments_divide) tables.emplace_back();
      if (among_rows && !comments_divide && begins_errors_of_monitor(*line)) break;
      tables.back().header.add({file.path(), reader.line()}, with_plain_characters(*line));
      title_line = reader.line();
      if (tables.back().rows() == 0 && line->find_first_not_of("#%/;-=* \t") != std::string_view::npos) {
        tables.back().title = with_plain_characters(*line);
        tables.back().title_line = title_line;
      }
      numbers_in_title = row.numbers_in_title();
    } else if (!row.numbers().empty()) {
      if (!among_rows && numbers_in_title > 0 && numbers_in_title + 1 >= row.numbers().size()) {
        throw InputError(
            {file.path(), title_line},
            "this could be a title, or a row whose first number is damaged. Put # before it, or correct it.");
      }
      append_row(tables.back(), row.numbers(), reader);
    }
  }
  if (tables.back().rows() == 0) tables.pop_back();
  if (tables.empty()) throw InputError({file.path()}, "it has no row of numbers. Is it the right file?");
  for (Table& table : tables) table.path = file.path();
  return tables;
}

std::size_t names_in_title(std::string_view title) {
  if (title.find_first_of("#%/") == 0) return 0;
  const char* const separators = title.find_first_of(",;\t") == std::string_view::npos ? " " : ",;\t";
  std::vector<std::string> names;
  boost::split(names, title, boost::is_any_of(separators));
  std::erase_if(names, [](const std::string& name) { return name.empty() || name == "\"\""; });
  return names.size();
}

// Unless told not to, pandas and R number the rows in a first column that has no name.
void refuse_row_numbers(const Table& table) {
  if (table.columns < 3 || (table.at(0, 0) != 0 && table.at(0, 0) != 1)) return;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    if (table.at(row, 0) != table.at(row - 1, 0) + 1) return;
  }
  if (table.title_line + 1 != table.lines[0] || names_in_title(table.title) + 1 != table.columns) return;
  throw InputError({table.path, table.title_line},
                   "the first column has no name, and may only number the rows. Remove it, or name it.");
}

}  // namespace

Table::Table(const DataFile& file) : Table(std::move(read_tables(file, false).front())) {}

std::vector<double> Table::column(std::size_t index) const {
  if (index >= columns) {
    refuse(0, fmt::format("column {} is needed, but the table has only {}. Add it.", index + 1, columns));
  }
  std::vector<double> numbers(rows());
  for (std::size_t row = 0; row < rows(); ++row) numbers[row] = at(row, index);
  return numbers;
}

void Table::refuse(std::size_t row, std::string_view reason) const {
  throw InputError({path, lines[row]}, reason);
}

TableBlocks::TableBlocks(const DataFile& file) : blocks(read_tables(file, true)) {}

const Table& table_block(const DataFile& file, std::int64_t block) {
  static const Table empty;
  if (block <= 0) return file.as<Table>();
  const std::vector<Table>& blocks = file.as<TableBlocks>().blocks;
  return block <= std::ssize(blocks) ? blocks[block - 1] : empty;
}

TabulatedFunction::TabulatedFunction(const DataFile& file)
    : TabulatedFunction(file.as<Table>(), Column::kUnknown, Column::kUnknown) {}

TabulatedFunction::TabulatedFunction(const Table& source, Column place, Column value)
    : table(source),
      columns(find_curve_columns(source, place, value)),
      x(table.column(columns.x)),
      y(table.column(columns.y)) {
  refuse_row_numbers(table);
  // Sorting would mix two curves, one after the other, into a zigzag.
  std::map<double, std::size_t> last_rows;
  for (std::size_t row = 0; row < x.size(); ++row) {
    std::size_t& earlier = last_rows.try_emplace(x[row], row).first->second;
    if (earlier + 1 < row && y[earlier] != y[row]) {
      table.refuse(row, fmt::format("line {} has given another value at {}. Keep one curve in the file.",
                                    table.lines[earlier], x[row]));
    }
    earlier = row;
  }
}

}  // namespace psim
