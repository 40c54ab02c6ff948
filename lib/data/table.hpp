// Tables of numbers are in McStas's free format, which docs/data-files.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/data/column_names.hpp"
#include "lib/data/files.hpp"
#include "lib/data/header.hpp"

namespace psim {

// A table has one row or more, all of one length. Rows and columns count from 0 here, and from 1 in messages.
struct Table {
  Table() = default;
  // Reads all the file's rows, whatever comments stand between them.
  explicit Table(const DataFile& file);

  std::size_t rows() const { return lines.size(); }
  double at(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
  // Throws an InputError if the table has too few columns.
  std::vector<double> column(std::size_t index) const;

  [[noreturn]] void refuse(std::size_t row, std::string_view reason) const;

  std::string path;
  Header header;
  std::string title;  // This is the last comment or title before the first row.
  int title_line = 0;
  std::size_t columns = 0;
  std::vector<double> values;  // The values are stored row after row.
  std::vector<int> lines;      // Each row has its line number in the file here.
};

// A file may hold several tables, such as the two axes and the matrix of an S(q, w). Any comment or title
// ends one table, and belongs to the header of the next.
struct TableBlocks {
  explicit TableBlocks(const DataFile& file);

  std::vector<Table> blocks;  // There is at least one.
};

// Returns a file's table by its number, as McStas counts: 0 is the whole file. One that it lacks is empty.
const Table& table_block(const DataFile& file, std::int64_t block);

// Two columns of a table give the function: see find_curve_columns. The rows may come in any order, and two
// neighbours at the same x make a step.
struct TabulatedFunction {
  explicit TabulatedFunction(const DataFile& file);
  TabulatedFunction(const Table& source, Column place, Column value);

  const Table& table;
  CurveColumns columns;
  std::vector<double> x, y;
};

}  // namespace psim
